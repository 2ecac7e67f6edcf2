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
  const parts = entries.filter(([key]) => value instanceof Map || key !== "kind").map(([key, each]) => `${luaKey(key)} = ${luaValue(each)}`);
  return `{ ${(value.kind ? [luaString(value.kind), ...parts] : parts).join(", ")} }`;
}

const differs = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/** A copy of `value` with something else at `path`. What is off the path is shared. */
function withValue(value, [key, ...path], replacement) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = path.length > 0 ? withValue(value[key], path, replacement) : replacement;
  return copy;
}

const valueAt = (value, path) => path.reduce((inner, key) => inner[key], value);

const numbersOf = ({ weight, considerations }) => [weight, considerations];

const kindOf = ({ curve }) => `${curve?.kind} ${curve?.type} ${curve?.points?.length}`;

/** Where an edit goes in one version of its decision, if that has such a thing and it would differ. */
function placeOf({ id, path, kind, value }, decision) {
  if (id !== idOf(decision)) return undefined;
  const index = decision.considerations.findIndex(({ key }) => String(key) === String(path[1]));
  if (path.length > 1 && (index < 0 || (kind && kind !== kindOf(decision.considerations[index])))) return undefined;
  const place = path.length > 1 ? withValue(path, [1], index) : path, old = valueAt(decision, place);
  return typeof old === typeof value && differs(old, value) ? place : undefined;
}

const versionsOf = ({ id }) => recording.definitions.filter((each) => each.package !== undefined && idOf(each) === id);
const hasEffect = (edit) => versionsOf(edit).some((decision) => placeOf(edit, decision));

/** Maps within maps: by package, by decision, and then as in a patch. */
function nestEdits(edits) {
  const packages = new Map();
  for (const { id, path, value } of edits) {
    const keys = [...JSON.parse(id), ...path], last = keys.pop();
    keys.reduce((table, key) => table.get(key) ?? table.set(key, new Map()).get(key), packages).set(last, value);
  }
  return packages;
}

/**
 * An edit is one key of a patch. It goes by names, as a patch does, and so holds for every version of a decision
 * that was reloaded, and for the next run's page. One that the game has taken up since is dropped.
 */
const tuning = {
  edits: (storage.read("tuning") ?? []).filter((edit) => hasEffect(edit) || versionsOf(edit).length === 0),
  tuned: new Map(),
  version: 0,

  of(decision) {
    if (!this.tuned.has(decision)) {
      const original = originalOf(decision), tuned = this.edits.reduce((edited, edit) => {
        const place = placeOf(edit, original);
        return place ? withValue(edited, place, edit.value) : edited;
      }, original);
      this.tuned.set(decision, differs(numbersOf(tuned), numbersOf(decision)) ? tuned : decision);
    }
    return this.tuned.get(decision);
  },

  set(decision, fullPath, number) {
    const isCurve = fullPath[2] === "curve", place = fullPath.slice(0, isCurve ? 4 : 3), consideration = decision.considerations[place[1]];
    const edit = {
      id: idOf(decision),
      path: consideration ? withValue(place, [1], consideration.key) : place,
      kind: isCurve ? kindOf(consideration) : undefined,
      value: valueAt(withValue(this.of(decision), fullPath, number), place),
    };
    const isReplaced = ({ id, path, kind }) =>
      id === edit.id && (!differs(path, edit.path) || (isCurve && kind && path[1] === edit.path[1] && kind !== edit.kind));
    this.replace([...this.edits.filter((each) => !isReplaced(each)), ...(placeOf(edit, decision) ? [edit] : [])]);
  },

  replace(edits) {
    Object.assign(this, { edits, tuned: new Map(), version: this.version + 1 });
    storage.write("tuning", edits.length > 0 && edits);
  },

  /** Lua statements, one for each package, which is taken to be in a variable of its name. */
  patch() {
    return [...nestEdits(this.edits.filter(hasEffect))].map(([name, decisions]) => {
      const word = name.replace(/\W/g, "_"), variable = isLuaName(word) && word !== "whim" ? word : `_${word}`;
      const lines = [...decisions].map(([key, changes]) => `  ${luaKey(key)} = ${luaValue(changes)},\n`);
      return `${variable} = whim.patch(${variable}, {\n${lines.join("")}})`;
    }).join("\n");
  },
};

const UNTUNED = { of: (decision) => decision };

let patchVersion;

painters.push(() => {
  if (patchVersion === `${tuning.version} ${recording.version}`) return;
  patchVersion = `${tuning.version} ${recording.version}`;
  const patch = tuning.patch();
  byId("patch").hidden = !patch;
  if (byId("patch-text").textContent === patch) return;
  byId("patch-text").textContent = patch;
  byId("copy").textContent = "Copy patch";
});

byId("reset").onclick = () => {
  tuning.replace([]);
  update();
};

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("patch-text"));
  const copied = await navigator.clipboard?.writeText(tuning.patch()).then(() => true, () => false);
  byId("copy").textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
};
