-- A mod of the fishing mod. It runs in the sandbox, and restates nothing that it leaves alone.
local function boast(agent)
  agent.tales = agent.tales + 1
  return "success"
end

local function catch(agent)
  return agent.fish
end

return {
  kind = "patch",
  package = "fishing",
  decisions = {
    fish = { considerations = { skill = { range = { 0, 8 } } } },
    boast = { cooldown = 12, action = boast, considerations = { { input = catch, range = { 0, 3 } } } },
  },
}
