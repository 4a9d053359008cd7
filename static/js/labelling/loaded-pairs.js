// The pairs that this tab has loaded: the one on screen first, then those to come.
export class LoadedPairs {
  constructor() {
    this.pairs = [];
    this.sent = new Map();
    this.newer = new Map();
  }

  get current() {
    return this.pairs[0];
  }

  // Starts a request. Returns the pairs that the reply may leave out.
  ask() {
    this.sent = new Map(this.pairs.map((pair) => [pair.pair, pair]));
    this.newer = new Map();
    return this.pairs.filter((pair) => pair.fieldsVersion === this.fieldsVersion).map((pair) => pair.pair);
  }

  // Returns whether the lead has changed the shown fields, so that the loaded pairs must be fetched again.
  useFields(version) {
    const changed = this.pairs.length > 0 && version !== this.fieldsVersion;
    this.fieldsVersion = version;
    return changed;
  }

  note({ action, pair }) {
    this.newer.set(pair, action);
    if (action !== "undo") this.pairs = this.pairs.filter((loaded) => loaded.pair !== pair);
  }

  putBack(pair) {
    this.pairs = [pair, ...this.pairs.filter((loaded) => loaded.pair !== pair.pair)];
  }

  // The server decides what comes next, except for the pair on screen and answers that it hasn't seen yet.
  merge(order, fresh, unsent) {
    const pending = new Map([...unsent.map(({ pair, action }) => [pair, action]), ...this.newer]);
    const known = new Map([...this.sent, ...this.pairs.map((pair) => [pair.pair, pair])]);
    for (const pair of fresh) {
      known.set(pair.pair, { ...known.get(pair.pair), ...pair, fieldsVersion: this.fieldsVersion });
    }
    const kept = this.pairs.filter((pair, place) => place === 0 || pending.get(pair.pair) === "undo");
    const coming = order.filter((id) => !pending.has(id) && !kept.some((pair) => pair.pair === id));
    this.pairs = [...kept.map((pair) => pair.pair), ...coming].map((id) => known.get(id));
  }
}
