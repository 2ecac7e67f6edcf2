-- Registers an entity with a brain. The entity itself is the brain's agent.
local whim, village, actions = ...

local THINK_EVERY, HUNGER_A_SECOND = 0.25, 2

-- Each NPC has a clock of its own, `age`, so its cooldowns stand still while it is unloaded.
local STATE = { id = 0, age = 0, health = 20, hunger = 0, courage = 0, harvest = 0, camp = false }

local function find(id)
  return village.npcs[id]
end

local function report(message)
  minetest.log("error", "whim_village: " .. message)
end

local Npc = {}

function Npc:on_activate(staticdata)
  local saved = minetest.deserialize(staticdata)
  if not saved then return self.object:remove() end -- made by /spawnentity, so it has no id
  for key, default in pairs(STATE) do
    self[key] = saved.state[key] or default
  end
  self.saved_brain = saved.brain
  self.brain = whim.brain {
    agent = self,
    world = village,
    packages = { self.package },
    actions = actions,
    seed = self.id,
    interval = THINK_EVERY,
    on_error = report,
  }
  village.npcs[self.id] = self
  self.object:set_armor_groups { immortal = 1 }
  self.object:set_acceleration(vector.new(0, -9.8, 0))
end

function Npc:get_staticdata()
  if not self.brain then return "" end
  local state = {}
  for key in pairs(STATE) do
    state[key] = self[key]
  end
  return minetest.serialize { state = state, brain = self.saved_brain or self.brain:save() }
end

function Npc:on_deactivate()
  village.npcs[self.id or 0] = nil
end

function Npc:on_step(dtime)
  -- Not in on_activate, where the NPC that it was fighting may be yet to load.
  if self.saved_brain then
    self.brain:restore(self.saved_brain, { find = find })
    self.saved_brain = nil
  end
  self.age, self.hunger = self.age + dtime, math.min(100, self.hunger + HUNGER_A_SECOND * dtime)
  local name = self.brain:update(self.age)
  if name ~= self.shown and find(self.id) then
    self.shown = name
    self.object:set_nametag_attributes { text = name }
  end
end

function Npc:on_punch()
  self:hurt(5)
end

function Npc:hurt(damage)
  self.health = self.health - damage
  if self.health <= 0 then self.object:remove() end
end

return function(kind, colour, package)
  local skin = "[combine:16x16^[noalpha^[colorize:" .. colour .. ":255"
  local definition = { kind = kind, package = package }
  for name, method in pairs(Npc) do
    definition[name] = method
  end
  definition.initial_properties = {
    physical = true,
    collide_with_objects = false,
    stepheight = 1.1,
    collisionbox = { -0.3, -0.8, -0.3, 0.3, 0.8, 0.3 },
    visual = "cube",
    visual_size = { x = 0.6, y = 1.6, z = 0.6 },
    textures = { skin, skin, skin, skin, skin, skin },
  }
  minetest.register_entity("whim_village:" .. kind, definition)
end
