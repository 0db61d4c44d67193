// The present as one script sees it. During the script's first run it stands still at the layer's scenario time,
// so that every load builds the same scene. In callbacks, and after the first run, it runs on from that time.
import { isBlankAt, isTimed, variesWithTime } from "./timed-entities.js";

/** @import { Clock, Entity, JulianDate } from "cesium" */

/**
 * A script that reads the time this often, or after this many pauses with no `geo` answer between them, is taken
 * to be waiting for the time to pass. Its time then starts to run.
 */
const WAITING = { reads: 100_000, pauses: 10 };
const CLOCK_TIMES = ["currentTime", "startTime", "stopTime"];

/**
 * The times of a clock that stands at `time`, with the day after it as its span.
 * @param {JulianDate} time
 */
export function clockTimesAt(time) {
  const stopTime = Cesium.JulianDate.addDays(time, 1, new Cesium.JulianDate());
  return { startTime: time.clone(), stopTime, currentTime: time.clone() };
}

/**
 * @param {Clock} clock
 * @param {JulianDate} time
 */
export function isInSpan({ startTime, stopTime }, time) {
  return Cesium.JulianDate.lessThanOrEquals(startTime, time) && Cesium.JulianDate.lessThanOrEquals(time, stopTime);
}

export class ScriptTime {
  /** Milliseconds since 1970, or NaN if the script uses the real time. */
  #pinned;
  #script;
  #startedAt = performance.now();
  #isFirstRun;
  #bodyEnded = false;
  #pendingAnswers = 0;
  #reads = 0;
  #pauses = 0;
  #hasReadSincePause = false;
  #hasReadJulianDate = false;

  /**
   * @param {string | null | undefined} now the scenario time, in ISO 8601
   * @param {object} script
   * @param {() => boolean} script.isInCallback whether the code that is running was called by Cesium or a timer
   * @param {(key: string) => any} script.wroteToClock the value that the script last gave a member of the clock
   */
  constructor(now, script) {
    this.#pinned = Date.parse(now ?? "");
    this.#script = script;
    this.#isFirstRun = this.isPinned;
  }

  get isPinned() {
    return !Number.isNaN(this.#pinned);
  }

  get isAwaitingGeo() {
    return this.#pendingAnswers > 0;
  }

  /** What `Date.now()` gives the script. */
  now() {
    if (!this.isPinned) return Date.now();
    return this.#pinned + (this.#readStandsStill() ? 0 : Math.floor(performance.now() - this.#startedAt));
  }

  /**
   * What `JulianDate.now()` gives the script.
   * @param {JulianDate} [result]
   */
  julianNow(result) {
    this.#hasReadJulianDate ||= this.#isFirstRun;
    return Cesium.JulianDate.fromDate(new Date(this.now()), result);
  }

  /**
   * What a member of the Viewer's clock gives the script. During the first run, the clock's times are those that
   * the script has set, or else those of a fresh Viewer at the scenario time.
   * @param {Clock} clock
   * @param {string | symbol} key
   */
  readClock(clock, key) {
    const actual = Reflect.get(clock, key);
    if (!CLOCK_TIMES.includes(String(key)) || !this.#readStandsStill()) return actual;
    this.#hasReadJulianDate = true;
    const time = this.#script.wroteToClock(String(key)) ?? Reflect.get(clockTimesAt(this.#scenarioTime), key);
    // A script may change the clock by passing one of its times as a result, which needs the clock's own object.
    return time.equals(actual) ? actual : time.clone();
  }

  /**
   * Keeps the first run going until a `geo` call has been answered, even if the body does not await it.
   * @template T
   * @param {Promise<T>} answer
   */
  awaitGeo(answer) {
    this.#pendingAnswers++;
    return answer.finally(() => {
      this.#pendingAnswers--;
      this.#pauses = 0;
      this.#endFirstRunSoon();
    });
  }

  endBody() {
    this.#bodyEnded = true;
    this.#endFirstRunSoon();
  }

  /**
   * The changes to the clock that show a script which built its entities around the scenario time, but left the
   * clock wherever another layer or the user had put it.
   * @param {Clock} clock
   * @param {Entity[]} entities
   */
  clockChanges(clock, entities) {
    if (!this.isPinned || !this.#startsFromPresent(clock, entities)) return {};
    const { wroteToClock } = this.#script;
    const times = clockTimesAt(wroteToClock("currentTime") ?? this.#scenarioTime);
    const wanted = isInSpan(clock, times.currentTime)
      ? { currentTime: times.currentTime }
      : { ...times, clockRange: Cesium.ClockRange.UNBOUNDED };
    const changes = Object.fromEntries(Object.entries(wanted).filter(([key]) => wroteToClock(key) === undefined));
    // A clock that follows the real time would leave the script's entities behind.
    return clock.clockStep === Cesium.ClockStep.SYSTEM_CLOCK
      ? { clockStep: Cesium.ClockStep.SYSTEM_CLOCK_MULTIPLIER, ...changes, currentTime: times.currentTime }
      : changes;
  }

  get #scenarioTime() {
    return Cesium.JulianDate.fromDate(new Date(this.#pinned));
  }

  /**
   * @param {Clock} clock
   * @param {Entity[]} entities
   */
  #startsFromPresent(clock, entities) {
    if (this.#reads) return entities.some(this.#hasReadJulianDate ? variesWithTime : isTimed);
    // A script can also get the scenario time from the answers of `geo`.
    return isBlankAt(entities, clock.currentTime) && !isBlankAt(entities, this.#scenarioTime);
  }

  /** Counts one reading of the time, and returns whether the time stands still for it. */
  #readStandsStill() {
    if (!this.#isFirstRun || this.#script.isInCallback()) return false;
    if (!this.#hasReadSincePause) {
      this.#hasReadSincePause = true;
      this.#pauses++;
      setTimeout(() => (this.#hasReadSincePause = false));
    }
    this.#isFirstRun = ++this.#reads <= WAITING.reads && this.#pauses <= WAITING.pauses;
    return this.#isFirstRun;
  }

  /** The timer lets the code that was waiting for the last answer run first. */
  #endFirstRunSoon() {
    setTimeout(() => (this.#isFirstRun &&= !this.#bodyEnded || this.isAwaitingGeo));
  }
}
