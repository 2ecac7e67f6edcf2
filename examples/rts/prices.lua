-- What each thing costs, and the ticks that it takes to arrive.
return {
  infantry = { gold = 50, spice = 0, time = 4 },
  cavalry = { gold = 60, spice = 60, time = 8 },
  tower = { gold = 150, spice = 0, time = 12 },
  miner = { gold = 50, spice = 0, time = 10 },
  harvester = { gold = 50, spice = 0, time = 15 },
}
