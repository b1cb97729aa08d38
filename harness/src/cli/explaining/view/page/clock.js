// The tick as a person reads and types it, and as the address holds it.

/** Browsers refuse to change the address much more often. */
const ADDRESS_INTERVAL_MS = 200;

/**
 * @param {number} ticks
 * @param {number} rate
 */
function asTime(ticks, rate) {
  return new Date(ticks / rate * 1000).toISOString().slice(ticks >= 3600 * rate ? 11 : 14, 21);
}

/**
 * A tick such as `4,500`, or a time such as `45:00`, `1:02:03.5` or `90s`. It is NaN for anything else.
 * @param {string} text
 * @param {number} rate
 */
function parseTick(text, rate) {
  const typed = text.trim().toLowerCase();
  if (/^\d{1,3}([, _]\d{3})*t?$|^\d+t?$/.test(typed)) return Number(typed.replace(/\D/g, ""));
  if (!/^\d+(:\d\d?){1,2}(\.\d+)?$|^\d+(\.\d+)? ?s$/.test(typed)) return NaN;
  return Math.round(typed.split(":").reduce((seconds, part) => seconds * 60 + parseFloat(part), 0) * rate);
}

class Address {
  /** The tick that it is to hold when the interval is over. */
  waiting = /** @type {number | null} */ (null);
  isResting = false;

  get tick() {
    const written = location.hash.match(/tick=(\d+)/);
    return written && Number(written[1]);
  }

  /** @param {number} tick */
  follow(tick) {
    this.waiting = this.isResting ? tick : null;
    if (this.isResting || tick === this.tick) return;
    history.replaceState(null, "", `#tick=${tick}`);
    this.isResting = true;
    setTimeout(() => {
      this.isResting = false;
      if (this.waiting !== null) this.follow(this.waiting);
    }, ADDRESS_INTERVAL_MS);
  }
}
