// Reads what recorder/track.lua writes, a block at a time, so that a large recording opens at once.

const CACHED_BLOCKS = 48, SMALL_BLOCK = 8000;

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
  /** `interpret(groups)` makes an entry's value, when it is first wanted. */
  constructor(interpret) {
    Object.assign(this, { interpret, blocks: [], cache: new Map() });
    this.closing = undefined; // a value that stands for all from its tick on
  }

  get isEmpty() {
    return this.blocks.length === 0;
  }

  /** Adds blocks that are later than those it has, and drops what is no longer needed at `first`. */
  append(texts = [], first = 0) {
    for (const text of texts) {
      const tick = parseInt(text, 10), last = this.blocks.at(-1);
      if (last?.text.length < SMALL_BLOCK) {
        last.text += `;${text.replace(/^\d+/, tick - this.entries(last).at(-1).tick)}`;
        this.cache.delete(last);
      } else {
        this.blocks.push({ tick, text });
      }
    }
    while (this.blocks[1]?.tick < first) this.blocks.shift();
  }

  entries(block) {
    if (!this.cache.has(block)) {
      if (this.cache.size >= CACHED_BLOCKS) this.cache.delete(this.cache.keys().next().value);
      this.cache.set(block, readBlock(block.text));
    }
    return this.cache.get(block);
  }

  value(entry) {
    return (entry.value ??= { tick: entry.tick, ...this.interpret(entry.groups) });
  }

  all() {
    return this.blocks.flatMap((block) => this.entries(block).map((entry) => this.value(entry)));
  }

  /** The last value at or before a tick. */
  at(tick) {
    if (tick >= this.closing?.tick) return this.closing;
    const block = this.blocks[lastAtOrBefore(this.blocks, tick)];
    if (!block) return undefined;
    const entries = this.entries(block);
    return this.value(entries[lastAtOrBefore(entries, tick)]);
  }

  /** The value of just that tick. */
  exactlyAt(tick) {
    const value = this.at(tick);
    return value?.tick === tick ? value : undefined;
  }

  /** The first value after a tick. */
  after(tick) {
    if (tick >= this.closing?.tick) return undefined;
    for (let index = Math.max(lastAtOrBefore(this.blocks, tick), 0); index < this.blocks.length; index++) {
      const entries = this.entries(this.blocks[index]);
      const entry = entries[lastAtOrBefore(entries, tick) + 1];
      if (entry) return entry.tick >= this.closing?.tick ? this.closing : this.value(entry);
    }
    return this.closing;
  }
}
