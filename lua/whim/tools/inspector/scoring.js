// whim's curves and scores again, to answer "what if". The browser test holds them to the originals.

const clampUnit = (x) => (x > 0 ? Math.min(x, 1) : 0);
const { exp, log, pow, sin, PI: pi } = Math;
const at_least = (x, threshold) => (x >= threshold ? 1 : 0);

// init.lua writes CURVES from lua/whim/curve/kinds.lua: each kind's `keys`, and its formula `at`, which uses the above.

function piecewiseAt(points, x) {
  const index = points.findLastIndex(([from]) => from <= x);
  if (index < 0) return points[0][1];
  const [x0, y0, easing] = points[index];
  if (index === points.length - 1) return y0;
  const [x1, y1] = points[index + 1];
  const along = (x - x0) / (x1 - x0);
  return y0 + (y1 - y0) * (easing ? curveAt(easing, along) : along);
}

// The page has every digit of every input, but its exp, log, pow and sin differ from whim's in their last bits. So a
// what-if is judged again with what they gave moved by a hair each way, and stands only if that changes nothing.
const HAIR = 1e-12, EXACT_CURVES = ["linear", "step"];

/** A hair that is the same for the same numbers, and otherwise differs. */
const hairOf = (...numbers) => HAIR * (2 + sin(numbers.reduce((sum, number) => sum * 31 + number * 997)));

/** `lean` is 1 or -1 to move it by a hair. */
function curveAt(curve, x, lean = 0) {
  const raw = curve.points ? piecewiseAt(curve.points, x) : CURVES[curve.kind].at(clampUnit(x), curve);
  const isExact = !lean || raw === 0 || raw === 1 || EXACT_CURVES.includes(curve.kind);
  const y = clampUnit(isExact ? raw : raw + lean * hairOf(clampUnit(x), clampUnit(raw), curve.kind.length));
  const turned = curve.invert ? 1 - y : y;
  return curve.low * (1 - turned) + curve.high * turned;
}

/** The x of an input. A consideration with no range here takes its input unscaled. */
function scaleInput({ range }, input) {
  return range ? clampUnit((input - range[0]) / (range[1] - range[0])) : input;
}

/** A decision's weight or rank for one option. Where that is an input, the decision has only its text. */
const amountOf = (option, decision, key) => (typeof decision[key] === "string" ? option.inputs[key] : decision[key]);

/** The terms of an option's score under `decision`, which may have been tuned since the recording. */
function rescore(option, decision, lean = 0) {
  const readings = decision.considerations.map((consideration, i) => {
    const { input } = option.readings[i], { range, curve } = consideration;
    const x = range ? scaleInput(consideration, input) : option.readings[i].x;
    const y = curve ? curveAt(curve, x, lean) : option.readings[i].y;
    return { input, x, y, factor: y + (1 - y) * decision.makeup * y };
  });
  const terms = decision.order.map((n) => ({ ...decision.considerations[n - 1], ...readings[n - 1] }));
  let base = amountOf(option, decision, "weight") + option.momentum, rank = amountOf(option, decision, "rank");
  for (const term of terms) {
    if (term.add !== undefined) base += term.add * term.y;
    if (term.rank !== undefined && term.y >= 0.5) rank = Math.max(rank, term.rank);
  }
  // Three priorities or more may have been multiplied in another order.
  const priority = option.priority * (1 + (option.rules.length > 2 ? lean * hairOf(option.priority) : 0));
  const score = terms.filter((term) => term.add === undefined && term.rank === undefined)
    .reduce((product, { factor }) => product * factor, Math.min(base * priority, Number.MAX_VALUE));
  return { readings, base, rank, score: score >= 2 ** -1022 ? score : 0 };
}

const isCandidate = (option) => option.score > 0 && option.score >= option.tuned.min_score;

/** Equals stay in the order of their decisions, or of their targets. */
function compareOptions(a, b) {
  return isCandidate(b) - isCandidate(a) || (isCandidate(a) && b.rank - a.rank) || b.score - a.score ||
    Boolean(a.out) - Boolean(b.out);
}

// These two follow csrc/core/score/choose.c.

function keepsCurrent({ method, commitRank, startShare }, held, rivals) {
  const [best] = rivals;
  if (!(held?.score > 0)) return false;
  if (commitRank !== undefined && !(best?.rank > commitRank)) return true;
  if (!isCandidate(held) || held.rank !== best.rank || method.name === "first") return false;
  if (method.name === "best") return held.score === best.score;
  const share = held.score / best.score, ahead = rivals.filter((rival) => rival.order !== held.order && rival.score > held.score);
  return share >= method.cutoff && share > startShare / 2 && !(method.top && ahead.length >= method.top);
}

/** The options that the method may take, the likeliest first, each with its `chance`. */
function drawable(method, rivals) {
  let kept = rivals.filter(({ score }) => score / rivals[0].score >= method.cutoff).slice(0, method.top || undefined);
  if (method.name === "first") kept = kept.sort((a, b) => a.order - b.order).slice(0, 1);
  if (method.name === "best") kept = kept.filter(({ score }) => score === rivals[0].score).slice(0, method.tiesFirst ? 1 : undefined);
  if (kept.length < 2) return kept;
  const sum = (options) => options.reduce((total, { score }) => total + score, 0);
  const weights = kept.map((option) => option.score / (method.name === "odds" ? sum(kept.filter((other) => other !== option)) : 1));
  const total = weights.reduce((a, b) => a + b);
  kept.forEach((option, i) => (option.chance = weights[i] / total));
  return kept;
}

/** Each decision's best option, ranked, with all its options as `siblings`; and those that are `possible`. */
function rankOptions(think, tuning, lean) {
  const leaders = think.decisions.map((options, order) => {
    const tuned = tuning.of(options[0].decision);
    const siblings = options.map((option) => {
      const again = !option.out && rescore(option, tuned, lean);
      // A recorded score has few digits, but it is the brain's own.
      const agrees = again.rank === option.rank && Math.abs(again.score - option.score) <= 1e-5 * option.score;
      return { ...option, ...((tuned !== option.decision || agrees) && again), tuned, order, recorded: option };
    }).sort((a, b) => compareOptions(a, b) || b.current - a.current);
    siblings.forEach((option) => (option.siblings = siblings));
    return siblings[0];
  }).sort(compareOptions);
  const options = leaders.flatMap(({ siblings }) => siblings);
  const chosen = options.find((option) => option.chosen), held = options.find((option) => option.current);
  const rivals = leaders.filter((option) => isCandidate(option) && option.rank === leaders[0].rank);
  const isKept = !["error", "force"].includes(think.held) && keepsCurrent(think, held, rivals);
  const possible = think.held === "error" ? [] : think.held === "force" ? [chosen] : isKept ? [held] : drawable(think.method, rivals);
  return { leaders, options, chosen, possible, isKept };
}

/** Whether a change can reorder a decision's targets. One of weight alone scales them all alike. */
function mayReorder({ decision, tuned }) {
  return tuned.considerations !== decision.considerations || !(decision.weight > 0) || typeof decision.rank === "string" ||
    decision.considerations.some(({ add, rank }) => add !== undefined || rank !== undefined);
}

/** Why the page cannot tell what a tuned brain would have chosen, if it cannot. */
function doubtOf(think, tuning, { options, possible }) {
  if (think.held === "force" || think.held === "error") return undefined;
  const partial = options.find((option) => option.omittedScored > 0 && option.tuned !== option.decision && mayReorder(option));
  if (partial) return `The page lacks ${partial.omittedScored} of ${partial.decision.name}’s targets, which might now be best.`;
  const isUnknown = ({ curve, range }, original) => !curve && range !== original.range;
  if (options.some(({ tuned, decision, out }) => !out && tuned.considerations.some((each, i) => isUnknown(each, decision.considerations[i])))) {
    return "A range has changed, and its curve is a Lua function.";
  }
  if (options.some(({ out }) => out === "error" || out === "unscored")) return "An input failed, and that might now stop the think.";
  const differs = (other) => other.length !== possible.length || other.some(({ recorded }) => !possible.some((each) => each.recorded === recorded));
  return [1, -1].some((lean) => differs(rankOptions(think, tuning, lean).possible)) ? "It turns on the last digits of a curve." : undefined;
}

/**
 * A think as it would go with `tuning`. The `favourite` is the likeliest option, and the `winner` is that if
 * the tuning bears on this think, and otherwise what was chosen. With a `doubt` there is neither.
 */
function judge(think, tuning) {
  const ranking = rankOptions(think, tuning, 0), { leaders, chosen, possible } = ranking;
  const isTuned = leaders.some(({ tuned, decision, siblings }) => tuned !== decision && siblings.some(({ out }) => !out));
  const doubt = isTuned ? doubtOf(think, tuning, ranking) : undefined;
  const favourite = doubt ? undefined : possible.includes(chosen) && chosen.chance === possible[0].chance ? chosen : possible[0];
  return { ...ranking, isTuned, doubt, favourite, winner: isTuned ? favourite : chosen };
}
