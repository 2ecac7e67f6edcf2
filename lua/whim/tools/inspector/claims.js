// Who holds what.

const MOST_CLAIMS = 20;

const claimsOf = (subject) => subject.holds.at(state.tick)?.claims ?? [];
const claimName = ({ thing, name }) => [make("b", null, thing), name !== undefined && make("span.quiet", null, ` as ${name}`)];

function showHolds(subject) {
  const claims = claimsOf(subject);
  return claims.length > 0 && make("p.holds", null, "It holds ", claims.map((claim, i) => [i > 0 && ", ", claimName(claim)]), ".");
}

let listedClaims = [];

/** The picked agent's claims come first, and then those with the most holders. */
painters.push(() => {
  const key = [state.tick, state.subject, state.filter, recording.version];
  if (key.every((part, i) => part === listedClaims[i])) return;
  listedClaims = key;
  byId("claims").hidden = agents.every(({ holds }) => holds.isEmpty);
  const held = new Map(), wanted = state.filter.toLowerCase();
  for (const subject of agents) {
    for (const claim of claimsOf(subject)) held.set(claim.id, { ...claim, holders: [...(held.get(claim.id)?.holders ?? []), subject] });
  }
  const isOwn = ({ holders }) => holders.includes(state.subject);
  const rows = [...held.values()].filter(({ thing, holders }) => [thing, ...holders.map(({ name }) => name)].some((name) => name.toLowerCase().includes(wanted)))
    .sort((a, b) => isOwn(b) - isOwn(a) || b.holders.length - a.holders.length);
  const holder = ({ id }, subject) => make("button.chip", {
    "data-key": `claim ${id} ${subject.id}`,
    "aria-pressed": String(subject === state.subject),
    tabindex: -1,
    onclick: () => update({ subject }),
  }, subject.name);
  byId("claim-count").textContent = held.size > 0 ? `${held.size} at this tick` : "none at this tick";
  fill(byId("claim-list"),
    rows.slice(0, MOST_CLAIMS).map((claim) => make("li", null, make("span", null, claimName(claim)), claim.holders.map((subject) => holder(claim, subject)))),
    rows.length > MOST_CLAIMS && make("li.quiet", null, `and ${rows.length - MOST_CLAIMS} more; Find takes a thing’s name too`));
});
