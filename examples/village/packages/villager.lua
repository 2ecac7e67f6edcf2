-- What everyone does. Needs run from 0 to 100, and a tick is a quarter of an hour.
-- The action "visit" walks to params.place, then adds params.each_tick to the agent until
-- params.sates is 0. So a new pastime needs no code: copy a decision and change its numbers.
local whim = require "whim"

return whim.package {
  name = "villager",
  inputs = {
    danger = "sample(world.threat, agent)",
    -- Whoever has run stays away until the raid is over, or would walk straight back into it.
    fright = "elapsed > 0 and #world.raiders > 0 and 0.5 or 0",
  },
  decisions = {
    { name = "potter", weight = 0.1, action = "visit", params = { place = "home" } },
    {
      name = "work",
      weight = 0.45,
      when = "world.hour >= 7 and world.hour < 18",
      action = "visit",
      params = { place = "workplace", each_tick = { coins = 1, thirst = 1 } },
    },
    {
      name = "eat",
      momentum = 0.6,
      considerations = {
        {
          name = "hungry",
          input = "agent.hunger",
          range = { 0, 100 },
          curve = { "logistic", midpoint = 0.7 },
        },
      },
      action = "visit",
      params = { place = "home", each_tick = { hunger = -30, health = 5 }, sates = "hunger" },
    },
    {
      name = "sleep",
      tags = { "rest" },
      momentum = 0.3,
      considerations = {
        { name = "tired", input = "agent.fatigue", range = { 0, 110 }, curve = "quadratic" },
      },
      action = "visit",
      params = { place = "home", each_tick = { fatigue = -3, hunger = -1, health = 3 }, sates = "fatigue" },
    },
    {
      -- This only gets them through the door. What there is to do inside is the tavern's business.
      name = "go out",
      tags = { "leisure" },
      weight = 0.5,
      when = "world.hour >= 17 and world.hour < 23",
      considerations = { { name = "thirsty", input = "agent.thirst", range = { 20, 100 } } },
      action = "visit",
      params = { place = "tavern" },
    },
    {
      name = "loot",
      targets = "world.drops",
      when = "danger < 0.1",
      momentum = 0.2,
      considerations = { { name = "near", input = "distance(agent, target)", range = { 16, 0 } } },
      action = "pick_up",
    },
    {
      -- No appetite outweighs a higher rank.
      name = "flee",
      rank = 1,
      min_score = 0.2,
      considerations = { { name = "danger", input = "max(danger, fright)", range = { 0, 1.5 } } },
      action = "flee",
    },
    {
      name = "recover",
      rank = 3,
      when = "agent.down",
      action = "recover",
    },
  },
  priorities = {
    { name = "night", tag = "rest", boost = "extreme", when = "world.night" },
    { name = "no mood for it", tag = "leisure", cut = "extreme", when = "#world.raiders > 0" },
  },
}
