-- Stops, starts and runs what a crowd's units have chosen, each through its member.
local activity = require "whim.agent.activity"
local core = require "whim.backend"
local roster = require "whim.crowd.roster"

local function stop_departed(member, now)
  activity.switch(member, now, "interrupted")
end

local function act(member, now, dt)
  if member._decision and not (member._pending and member._pending.problem) then
    activity.act(member, now, dt)
  end
end

--- One unit's error does not hold up the rest. The first is raised at the end.
---@param crowd whim.Crowd
---@param now number
return function(crowd, now)
  crowd:_advance(now)
  roster.sweep(crowd)
  crowd:_expire()
  local dt, problem = crowd._updated > -math.huge and now - crowd._updated or 0, nil
  local departed, decisions = crowd._departed, crowd._groups.decisions
  crowd._updated = now
  if #departed > 0 then crowd._departed = {} end
  for _, member in ipairs(departed) do
    local ok, raised = member:_try(stop_departed, now)
    problem = problem or not ok and { raised }
  end
  local row = 1
  while row <= core.crowd_state(crowd._core) do
    local serial, _, id = core.crowd_unit(crowd._core, row)
    local member, current = crowd._members[serial], decisions[id]
    if current and current.has_callbacks or member and member._activity then
      local ok, raised = (member or roster.at(crowd, row)):_try(act, now, dt)
      if not ok and type(raised) == "string" then
        raised = ("crowd:dispatch: row %d: %s"):format(row, raised)
      end
      problem = problem or not ok and { raised }
    end
    row = row + 1
  end
  if problem then error(problem[1], 0) end
end
