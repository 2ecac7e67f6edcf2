-- What sheep and dogs want. Needs run from 0 to 1.
local whim = require "whim"

local minds = {}

minds.sheep = whim.package {
  name = "sheep",
  decisions = {
    { name = "doze", weight = 0.15, action = "rest" },
    {
      name = "graze",
      weight = 0.7,
      momentum = 0.5,
      action = "graze",
      considerations = { { name = "hungry", input = "agent.hunger" } },
    },
    {
      name = "drink",
      momentum = 2,
      cooldown = 5,
      action = "drink",
      considerations = {
        { name = "thirsty", input = "agent.thirst", curve = "quadratic" },
        { name = "pond is safe", input = "sample(world.scent, world.pond)", range = { 1, 0.3 } },
      },
    },
    {
      name = "flee",
      weight = 1.5,
      commit = 1,
      action = "flee",
      considerations = {
        {
          name = "wolf is near",
          input = "sample(world.scent, agent)",
          curve = { "logistic", midpoint = 0.45 },
        },
        { name = "has breath", input = "agent.stamina", curve = { "linear", low = 0.4 } },
      },
    },
  },
}

minds.dog = whim.package {
  name = "dog",
  decisions = {
    {
      name = "rest",
      weight = 0.8,
      momentum = 1,
      action = "rest",
      considerations = { { name = "tired", input = "agent.stamina", curve = "inverse" } },
    },
    {
      name = "herd",
      weight = 0.4,
      targets = "world.sheep",
      momentum = 0.1,
      action = "follow",
      considerations = {
        { name = "strayed", input = "distance(target, world.pond)", range = { 0, 15 } },
        { name = "near", input = "distance(agent, target)", range = { 25, 0 } },
      },
    },
    {
      name = "chase",
      momentum = 0.3,
      cooldown = 2,
      action = "chase",
      considerations = {
        { name = "smells wolf", input = "sample(world.scent, agent)", range = { 0.3, 0.8 } },
        { name = "has breath", input = "agent.stamina", range = { 0, 0.5 } },
      },
    },
  },
}

return minds
