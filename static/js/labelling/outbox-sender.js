// Sends the answers in the outbox to the server, one request at a time, and tries again until it arrives.
const BATCH = 50;
const TIMEOUT = 20_000;
const LONGEST_WAIT = 5000;
const TROUBLES = { 401: "login", 403: "login", 404: "owner", 409: "owner" };

// Read each time, because logging in again in another tab changes it.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

export class OutboxSender {
  constructor({ url, owner, outbox, asking, delivered, troubled }) {
    Object.assign(this, { url, owner, outbox, asking, delivered, troubled, busy: false, again: false, failures: 0 });
  }

  post(entries, wishes, options) {
    return fetch(this.url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: JSON.stringify({ owner: this.owner, answers: entries.map((entry) => entry.answer), ...wishes }),
      ...options,
    });
  }

  async send() {
    this.again = this.busy;
    if (this.busy) return;
    this.busy = true;
    clearTimeout(this.retry);
    const entries = this.outbox.entries().slice(0, BATCH);
    const { reply, trouble } = await this.exchange(entries);
    this.busy = false;
    this.failures = trouble ? this.failures + 1 : 0;
    if (reply) {
      this.outbox.remove(entries);
      this.delivered(reply);
    }
    this.troubled(trouble);
    if (trouble) this.retry = setTimeout(() => this.send(), Math.min(250 * 2 ** this.failures, LONGEST_WAIT));
    else if (this.again || entries.length === BATCH) this.send();
  }

  async exchange(entries) {
    const wishes = this.asking();
    try {
      const response = await this.post(entries, wishes, { signal: AbortSignal.timeout(TIMEOUT) });
      if (response.ok) return { reply: await response.json() };
      const { removed } = await response.json().catch(() => ({}));
      return { trouble: removed ? "removed" : (TROUBLES[response.status] ?? "network") };
    } catch {
      return { trouble: "network" };
    }
  }

  // No reply is read, so the answers stay in the outbox for the next visit.
  leave() {
    const entries = this.outbox.entries();
    const have = entries.map((entry) => entry.answer.pair);
    this.post(entries.slice(0, BATCH), { ahead: 0, have }, { keepalive: true }).catch(() => {});
  }
}
