// The changes made in the page, and the whim.patch that makes them in the game.

const LUA_KEYWORDS = new Set(
  "and break do else elseif end false for function goto if in local nil not or repeat return then true until while".split(" "));

function luaString(words) {
  const escape = (character) => `\\${String(character.charCodeAt(0)).padStart(3, "0")}`;
  return `"${words.replace(/["\\]/g, "\\$&").replace(/[\0-\x1f\x7f]/g, escape)}"`;
}

const isLuaName = (words) => /^[A-Za-z_]\w*$/.test(words) && !LUA_KEYWORDS.has(words);

function luaKey(key) {
  if (typeof key === "number") return `[${key}]`;
  return isLuaName(key) ? key : `[${luaString(key)}]`;
}

/** A Map is a table of keys, in its order. So is an object, which starts with its `kind`. */
function luaValue(value) {
  if (typeof value === "string") return luaString(value);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `{ ${value.map(luaValue).join(", ")} }`;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const parts = entries.filter(([key]) => key !== "kind").map(([key, each]) => `${luaKey(key)} = ${luaValue(each)}`);
  return `{ ${(value.kind ? [luaString(value.kind), ...parts] : parts).join(", ")} }`;
}

const differs = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

function changedKeys(tuned, original, keys) {
  return new Map(keys.filter((key) => differs(tuned[key], original[key])).map((key) => [key, tuned[key]]));
}

function considerationPatch(tuned, original) {
  const patch = changedKeys(tuned, original, ["range", "add"]);
  if (differs(tuned.curve, original.curve)) {
    const keys = Object.keys(tuned.curve);
    const defaults = { invert: false, low: 0, high: 1 };
    const whole = Object.fromEntries(changedKeys(tuned.curve, defaults, keys));
    patch.set("curve", whole);
  }
  return patch;
}

function decisionPatch(tuned, original) {
  const patch = changedKeys(tuned, original, ["weight"]);
  const considerations = tuned.considerations
    .map((each, i) => [each.key, considerationPatch(each, original.considerations[i])])
    .filter(([, changes]) => changes.size > 0);
  if (considerations.length > 0) patch.set("considerations", new Map(considerations));
  return patch;
}

/** A copy of `value` with something else at `path`. What is off the path is shared. */
function withValue(value, [key, ...path], replacement) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = path.length > 0 ? withValue(value[key], path, replacement) : replacement;
  return copy;
}

const valueAt = (value, path) => path.reduce((inner, key) => inner[key], value);

const tuning = {
  decisions: new Map(),
  version: 0,

  of(decision) {
    return this.decisions.get(decision) ?? decision;
  },

  set(decision, path, value) {
    const tuned = withValue(this.of(decision), path, value);
    if (differs(tuned, decision)) this.decisions.set(decision, tuned);
    else this.decisions.delete(decision);
    this.version++;
  },

  reset() {
    this.decisions.clear();
    this.version++;
  },

  /** Lua statements, one for each package, which is taken to be in a variable of its name. */
  patch() {
    const packages = new Map();
    for (const [original, tuned] of this.decisions) {
      const line = `  ${luaKey(original.name)} = ${luaValue(decisionPatch(tuned, original))},\n`;
      packages.set(original.package, (packages.get(original.package) ?? "") + line);
    }
    return [...packages].map(([name, lines]) => {
      const word = name.replace(/\W/g, "_");
      const variable = isLuaName(word) && word !== "whim" ? word : `_${word}`;
      return `${variable} = whim.patch(${variable}, {\n${lines}})`;
    }).join("\n");
  },
};

const UNTUNED = { of: (decision) => decision };

painters.push(() => {
  byId("patch").hidden = tuning.decisions.size === 0;
  const patch = tuning.patch();
  if (byId("patch-text").textContent === patch) return;
  byId("patch-text").textContent = patch;
  byId("copy").textContent = "Copy patch";
});

byId("reset").onclick = () => {
  tuning.reset();
  update();
};

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("patch-text"));
  const copied = await navigator.clipboard?.writeText(tuning.patch()).then(() => true, () => false);
  byId("copy").textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
};
