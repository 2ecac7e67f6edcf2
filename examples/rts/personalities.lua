-- A personality is only goal shares. What is left out of a node's goals is never bought for it.
return {
  {
    name = "rusher",
    goals = {
      total = { military = 0.85, economy = 0.15 },
      military = { infantry = 1 },
      economy = { miner = 1 },
    },
  },
  {
    name = "turtle",
    goals = {
      total = { military = 0.5, buildings = 0.25, economy = 0.25 },
      military = { infantry = 0.2, cavalry = 0.1, tower = 0.7 },
      economy = { miner = 0.85, harvester = 0.15 },
    },
  },
  {
    name = "baron",
    goals = {
      total = { military = 0.55, buildings = 0.02, economy = 0.43 },
      military = { infantry = 0.1, cavalry = 0.9 },
      economy = { miner = 0.65, harvester = 0.35 },
    },
  },
}
