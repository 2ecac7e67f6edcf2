local expect = require "spec.support.expect"
local whim = require "whim"

local AGENT = { health = 0.4, far = 15, ammo = 1 }

local function logistic(x, midpoint, steepness)
  return 1 / (1 + math.exp(-steepness * (x - midpoint)))
end

local function guard()
  local skill =
    { when = "agent.ammo > 0", cooldown = 9, considerations = { { name = "fit", input = "agent.health" } } }
  return whim.package {
    name = "guard",
    params = { far = 30, spare = 1 },
    inputs = { half = "0.5" },
    priorities = { { decision = "patrol", boost = 2 } },
    decisions = {
      { name = "patrol", weight = 0.1 },
      {
        name = "flee",
        weight = 2,
        considerations = {
          { input = "agent.health", curve = { "logistic", midpoint = 0.3, steepness = -12 } },
        },
      },
      {
        name = "shoot",
        from = skill,
        compensate = false,
        considerations = {
          { name = "near", input = "agent.far", range = { "params.far", 0 } },
          {
            input = function()
              return 0.25
            end,
          },
        },
      },
      { name = "stab", from = skill },
    },
  }
end

local function scores(package, agent)
  local by_name = {}
  for _, option in ipairs(whim.brain({ agent = agent or AGENT, packages = { package } }):explain(0).options) do
    by_name[option.decision] = option.score
  end
  return by_name
end

local BEFORE = { patrol = 0.2, flee = 2 * logistic(0.4, 0.3, -12), shoot = 0.4 * 0.5 * 0.25, stab = 0.4 }

-- The patch gives these scores, false for none, and leaves the others and the original alone.
local function gives(changed, decisions, others)
  local original = guard()
  local after, untouched = scores(whim.patch(original, decisions, others)), scores(original)
  for name, score in pairs(BEFORE) do
    expect.near(score, untouched[name], 1e-8, name)
    if changed[name] == nil then changed[name] = score end
  end
  for name, score in pairs(changed) do
    if score then expect.near(score, after[name], 1e-8, name) end
    assert.equal(score ~= false, after[name] ~= nil, name)
  end
end

local function shoot(considerations)
  return { shoot = { considerations = considerations } }
end

local function flee_curve(curve)
  return { flee = { considerations = { { curve = curve } } } }
end

describe("whim.patch", function()
  it("explains its shape, when the changes are written like a package", function()
    for fix, changes in pairs {
      ["leave out decisions ="] = { decisions = { flee = { weight = 3 } } },
      ["whim.patch(package, {}, { params = ... })"] = { params = { far = 1 } },
      ["whim.patch(package, {}, { when = ... })"] = { when = "agent.awake" },
    } do
      expect.error(function()
        whim.patch(guard(), changes)
      end, "the changes go by decision", fix)
    end
    local odd = whim.patch(guard(), { params = { name = "params" } })
    assert.equal(7, scores(whim.patch(odd, { params = { weight = 7 } })).params)
  end)

  it("changes, removes and adds decisions", function()
    gives(
      { flee = BEFORE.flee * 1.5, patrol = false, sing = 0.7 },
      { flee = { weight = 3 }, patrol = false, sing = { weight = 0.7 } }
    )
  end)

  it("keeps the order, and adds by name after the rest", function()
    local package = whim.package { name = "p", decisions = { { name = "middle" }, { name = "first" } } }
    package = whim.patch(package, { zulu = {}, Echo = {}, alpha = {}, middle = { cooldown = 9 } })
    for _, name in ipairs { "middle", "first", "Echo", "alpha", "zulu" } do
      assert.equal(name, (whim.brain({ agent = {}, packages = { package }, select = "first" }):think(0)))
      package = whim.patch(package, { [name] = false })
    end
  end)

  it("changes one key of a curve, or the whole curve if it is named", function()
    gives({ flee = 2 * logistic(0.4, 0.5, -12) }, flee_curve { midpoint = 0.5 })
    gives({ flee = 2 * logistic(0.4, 0.3, 10) }, flee_curve { steepness = false })
    gives({ flee = 2 * logistic(0.4, 0.6, 10) }, flee_curve { "logistic", midpoint = 0.6 })
    gives({ flee = 2 * 0.6 }, flee_curve "inverse")
    gives({ flee = 2 * 0.4 }, flee_curve(false))
    gives({ shoot = 0.4 * 0.5 * 0.5 }, shoot { [3] = { curve = { slope = 2 } } })
  end)

  it("changes one key of a curve that was built already, or that a function eases", function()
    local eased = { "piecewise", points = { { 0, 0, math.sqrt }, { 1, 1 } } }
    for curve, y in pairs { [whim.curve "quadratic"] = 0.4 ^ 2, [eased] = math.sqrt(0.4) } do
      local package = whim.patch(whim.patch(guard(), flee_curve(curve)), flee_curve { high = 0.5 })
      expect.near(2 * 0.5 * y, scores(package).flee, 1e-8)
    end
  end)

  it("finds a consideration by name or position, inherited ones first", function()
    for _, key in ipairs { "near", 2, "2" } do
      gives({ shoot = 0.4 * 0.75 * 0.25 }, shoot { [key] = { range = { 60, 0 } } })
    end
  end)

  it("changes what a decision inherits for that decision alone", function()
    gives({ shoot = 0.6 * 0.5 * 0.25 }, shoot { fit = { curve = "inverse" } })
    local unarmed =
      scores(whim.patch(guard(), { stab = { when = true } }), { health = 0.4, far = 15, ammo = 0 })
    assert.same({ 0.4, 0 }, { unarmed.stab, unarmed.shoot })
  end)

  it("changes or removes a decision without reaching those that inherit from it by name", function()
    local package = whim.package {
      name = "p",
      decisions = {
        { name = "base", weight = 2, considerations = { { input = "0.5" } } },
        { name = "heir", from = "base" },
        { from = { name = "named by its parent" } },
      },
    }
    local function after(changes)
      changes["named by its parent"] = false
      return scores(whim.patch(package, changes))
    end
    assert.same({ base = 2, heir = 1 }, after { base = { weight = 4 } })
    assert.same({ heir = 1 }, after { base = false })
    assert.same({ base = 1, heir = 2 }, after { heir = { considerations = { false } } })
    assert.same({ base = 2, heir = 1, new = 2 }, after { base = { weight = 4 }, new = { from = "base" } })
  end)

  it("removes and adds considerations, counting positions as they were", function()
    gives({ shoot = 0.5 }, shoot { false, [3] = false })
    gives({ shoot = 0.4 }, shoot { near = false, [3] = false })
    gives(
      { shoot = 0.4 * 0.25 * 0.5 * 0.1 },
      shoot { [2] = false, [4] = { input = "half" }, shy = { input = "0.1" } }
    )
    gives({ shoot = 1 }, shoot(false))
  end)

  it("removes a key with false, unless false is one of its values", function()
    gives({ flee = BEFORE.flee / 2 }, { flee = { weight = false } })
    gives({ flee = 0 }, { flee = { when = false } })
  end)

  it("merges params and inputs, and adds priorities", function()
    gives({ shoot = 0.4 * 0.75 * 0.25 }, { shoot = { params = { far = 60 } } })
    gives({ shoot = 0.4 * 0.75 * 0.25 }, {}, { params = { far = 60 } })
    gives({ patrol = 0.1 }, {}, { priorities = { { decision = "patrol", cut = 0.5 } } })
    gives({ stab = 0 }, { stab = { when = "half > most" } }, { inputs = { most = "0.9" } })
  end)

  it("stacks on another patch", function()
    local twice =
      whim.patch(whim.patch(guard(), flee_curve { midpoint = 0.5 }), flee_curve { steepness = -6 })
    expect.near(2 * logistic(0.4, 0.5, -6), scores(twice).flee, 1e-8)
  end)

  it("adds a decision whose name is near another's, if it gives the name", function()
    gives({ flea = 0.3 }, { flea = { name = "flea", weight = 0.3 } })
  end)

  for _, case in ipairs {
    { { fleee = { weight = 3 } }, 'decision "fleee": there is no such decision (did you mean "flee"?)' },
    { { patrl = false }, 'no such decision to remove (did you mean "patrol"?)' },
    { { flee = { wieght = 3 } }, 'unknown key "wieght"', 'did you mean "weight"' },
    { { flee = { wieght = false } }, 'there is no "wieght" to remove' },
    { { flee = 3 }, 'decision "flee": the change must be a table, not 3' },
    { { sing = { name = "dance" } }, "name must be its key" },
    { { { name = "flee" } }, "not in a list" },
    { { stab = { from = {} } }, "from cannot be changed" },
    {
      shoot { naer = { range = { 1, 2 } } },
      'consideration "naer": there is no such consideration (did you mean "near"?)',
    },
    { shoot { [5] = { input = "1" } }, "consideration 5: there is no such consideration (there are 3)" },
    { shoot { [2] = {}, near = false }, "changed twice" },
    { flee_curve { midpiont = 1 }, 'decision "flee", consideration 1', 'did you mean "midpoint"' },
  } do
    it("refuses with: " .. case[2], function()
      expect.error(function()
        whim.patch(guard(), case[1])
      end, case[2], case[3])
    end)
  end

  it("refuses keys for a curve that is a function, and what is not a package", function()
    local scripted = whim.patch(guard(), flee_curve(math.sqrt))
    expect.error(function()
      whim.patch(scripted, flee_curve { midpoint = 1 })
    end, "curve is a function, which has no keys")
    expect.error(function()
      whim.patch({ name = "guard" }, {})
    end, "must be made by whim.package")
  end)
end)
