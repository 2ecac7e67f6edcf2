local village = ...

local function command(name, description, work)
  minetest.register_chatcommand(name, {
    description = description,
    privs = { server = true },
    func = function(player_name)
      local player = minetest.get_player_by_name(player_name)
      if not player then return false, "Only a player in the world can do that." end
      return true, work(player:get_pos())
    end,
  })
end

command("village", "Found the village where you stand", village.found)
command("raid", "Send raiders to the village", village.raid)
command("why", "Show the scores of the NPCs beside you", function(position)
  local lines = {}
  for i, npc in ipairs(village.near(position, 4)) do
    lines[i] = ("%s %d\n%s"):format(npc.kind, npc.id, tostring(npc.brain:explain(npc.age)))
  end
  return #lines > 0 and table.concat(lines, "\n") or "No NPC is within 4 nodes."
end)
