// A session's timeline as data, and what held at any position of it.

/**
 * @typedef {{ seq: number, label: string, profile: string, tag: string, turn: number, ended: boolean }} Stand
 * @typedef {{ session: string, role: string | null, depth: number, workspace: string, target: string, stands: Stand[] }} Lane
 * @typedef {{ seq: number, at: string, actor: string, kind: string, target: string, key: string, value: unknown, held: boolean, how: string }} Given
 * @typedef {[relation: string, seq: number, causes: Cause[]]} Cause
 * @typedef {[seq: number, at: number, lane: number | null, texts: number[], causes: number]} Packed
 * @typedef {{ seq: number, at: number, lane: number | null, kind: string, actor: string, mark: string, summary: string, note: string, heading: string, causes: Cause[] }} Entry
 * @typedef {{ length: number, damage: string | null, lanes: Lane[], config: Given[], events: Packed[], cited: Packed[], texts: string[], causes: Cause[][] }} Stretch
 */

/** The index of the last item at or before a position, or -1. @param {{ seq: number }[]} items @param {number} seq */
export function lastBy(items, seq) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].seq <= seq) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Story {
  /** @type {Lane[]} */ lanes = [];
  /** @type {Given[]} */ config = [];
  /** @type {Entry[]} */ events = [];
  /** @type {Map<number, Entry>} */ cited = new Map();

  /** Takes the events after a position, in place of any that it had there. @param {Stretch} stretch */
  extend({ lanes, config, events, cited, texts, causes }, after = 0) {
    /** @returns {Entry} @param {Packed} packed */
    const unpack = ([seq, at, lane, words, why]) => {
      const [kind, actor, mark, summary, note, heading] = words.map((place) => texts[place]);
      return { seq, at, lane, kind, actor, mark, summary, note, heading, causes: causes[why] };
    };
    Object.assign(this, { lanes, config });
    this.events.length = lastBy(this.events, after) + 1;
    for (const packed of events) this.events.push(unpack(packed));
    for (const packed of cited) this.cited.set(packed[0], unpack(packed));
    return this;
  }

  /** An event's place on the timeline, or -1. @param {number} seq */
  indexOf(seq) {
    const index = lastBy(this.events, seq);
    return this.events[index]?.seq === seq ? index : -1;
  }

  /** The value of each key that was set at a position. @param {number} seq */
  configAt(seq) {
    const given = this.config.slice(0, lastBy(this.config, seq) + 1);
    const latest = new Map(given.map((one) => [`${one.target} ${one.key}`, one]));
    return [...latest.values()].filter(({ value, held }) => value !== null || held).sort((a, b) => b.seq - a.seq);
  }
}
