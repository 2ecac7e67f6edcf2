// Reads what recorder/track.lua writes, a block at a time, so that a large recording opens at once.

const CACHED_BLOCKS = 48;

/** The index of the last item whose tick is at most `tick`, or -1. */
function lastAtOrBefore(items, tick) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].tick <= tick) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function readWord(token) {
  if (!token.includes("%")) return token;
  const bytes = token.replace(/%(..)/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

function readNumber(token) {
  return Number(token.replace("infinity", "Infinity"));
}

function readBlock(text) {
  let tick = 0, before = [];
  return text.split(";").map((line) => {
    const [elapsed, ...written] = line.split("|");
    const groups = written.map((group, g) =>
      group ? group.split(",").map((token, t) => token || before[g][t]) : before[g]);
    tick += Number(elapsed);
    before = groups;
    return { tick, groups };
  });
}

class Track {
  /** `interpret(groups, tick)` makes an entry's value, when it is first wanted. */
  constructor(blocks, interpret) {
    this.blocks = (blocks ?? []).map((text) => ({ tick: parseInt(text, 10), text }));
    this.interpret = interpret;
    this.cache = new Map();
  }

  get isEmpty() {
    return this.blocks.length === 0;
  }

  entries(index) {
    if (!this.cache.has(index)) {
      if (this.cache.size >= CACHED_BLOCKS) this.cache.delete(this.cache.keys().next().value);
      this.cache.set(index, readBlock(this.blocks[index].text));
    }
    return this.cache.get(index);
  }

  value(entry) {
    return (entry.value ??= { tick: entry.tick, ...this.interpret(entry.groups) });
  }

  /** The last value at or before a tick. */
  at(tick) {
    const index = lastAtOrBefore(this.blocks, tick);
    if (index < 0) return undefined;
    const entries = this.entries(index);
    return this.value(entries[lastAtOrBefore(entries, tick)]);
  }

  /** The first value after a tick. */
  after(tick) {
    for (let index = Math.max(lastAtOrBefore(this.blocks, tick), 0); index < this.blocks.length; index++) {
      const entries = this.entries(index);
      const entry = entries[lastAtOrBefore(entries, tick) + 1];
      if (entry) return this.value(entry);
    }
    return undefined;
  }
}
