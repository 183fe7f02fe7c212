// Moves the parts that a JSON Schema repeats into its `definitions`. zod's own `reused: 'ref'` numbers them in place of
// naming them, and moves even a plain integer.

/** A shorter part, in characters of JSON, is easier to read where it is used. */
const SHORTEST_SHARED = 100;

/** `trail` is the keys that lead to a value. This gives the trail of one of its elements. */
export const singular = (trail) => [...trail.slice(0, -1), trail.at(-1).replace(/s$/, '')];

/** A copy of `node` in which each schema directly inside is replaced by `change(schema, trail)`. */
function mapChildren(node, trail, change) {
  const copy = { ...node };
  if (node.properties) {
    const members = Object.entries(node.properties);
    copy.properties = Object.fromEntries(members.map(([key, member]) => [key, change(member, [...trail, key])]));
  }
  if (node.anyOf) copy.anyOf = node.anyOf.map((form) => change(form, trail));
  for (const keyword of ['items', 'additionalProperties']) {
    const inner = node[keyword];
    if (Array.isArray(inner)) copy[keyword] = inner.map((item) => change(item, singular(trail)));
    else if (typeof inner === 'object') copy[keyword] = change(inner, singular(trail));
  }
  return copy;
}

/** Parts that differ only in their own description are the same part. */
const keyOf = ({ description, ...body }) => JSON.stringify(body);

export function shareDefinitions(schema) {
  const uses = new Map();
  function count(node) {
    const key = keyOf(node);
    uses.set(key, (uses.get(key) ?? 0) + 1);
    if (uses.get(key) === 1) mapChildren(node, ['part'], count);
  }
  count(schema);

  const names = new Map();
  const definitions = {};
  function share(node, trail) {
    const key = keyOf(node);
    if (uses.get(key) < 2 || key.length < SHORTEST_SHARED) return mapChildren(node, trail, share);
    const { description, ...body } = node;
    if (!names.has(key)) {
      const candidates = trail.map((_, index) => trail.slice(-1 - index).join('-'));
      const name = candidates.find((each) => !(each in definitions)) ?? `${candidates.at(-1)}-${names.size}`;
      names.set(key, name);
      // Take the name before a part inside can.
      definitions[name] = {};
      definitions[name] = mapChildren(body, trail, share);
    }
    const reference = { $ref: `#/definitions/${names.get(key)}` };
    // Draft 7 ignores every keyword beside a $ref.
    return description ? { description, allOf: [reference] } : reference;
  }
  return { ...mapChildren(schema, [], share), definitions };
}
