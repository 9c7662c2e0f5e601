// Reads a condition (docs/logical-retrieval.md) far enough to draw it and to highlight hits. The library has the last word.

const TOKEN = /<=|>=|[<>(),]|"[^"]*"|'[^']*'|(?!(?:and|or|not)\()[^\s<>(),]+(?:\([^()<>]*=[^()<>]*\))?|\w+/gi;
const NUMBER = /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const TESTS = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b };
const MIRRORED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const DEEPEST = 100;

/** Gives a tree of {kind, text, parts}. A comparison has an `axis` and `bounds`. Throws a SyntaxError. */
export function read(text) {
  const tokens = [...text.matchAll(TOKEN)];
  let [at, depth] = [0, 0];
  const next = () => tokens[at]?.[0] ?? "";
  const take = (word) => next().toLowerCase() === word && ++at;
  const isOperator = () => Object.hasOwn(TESTS, next());
  const since = (start) => text.slice(tokens[start].index, tokens[at - 1].index + tokens[at - 1][0].length);

  function expect(met, what) {
    if (met) return;
    throw new SyntaxError(`Expected ${what} ${next() ? `at character ${tokens[at].index + 1}` : "at the end"}.`);
  }
  function token(met, what) {
    expect(met, what);
    return tokens[at++][0];
  }
  const word = (what) => token(/^[^<>(),]/.test(next()), what);
  const operator = () => token(isOperator(), "<, <=, > or >=");
  const number = () => Number(token(NUMBER.test(next()) && Number(next()) <= 1, "a distance from 0 to 1"));

  function axis() {
    const start = at;
    word("a descriptor");
    if (take("to")) do word("an example"); while (take(","));
    if (take("by")) word("a measure");
    return since(start);
  }
  function comparison() {
    if (!NUMBER.test(next())) return { axis: axis(), bounds: [[operator(), number()]] };
    const [limit, sign, name] = [number(), operator(), axis()];
    return { axis: name, bounds: [[MIRRORED[sign], limit], ...(isOperator() ? [[operator(), number()]] : [])] };
  }
  function operand() {
    const start = at;
    let node;
    expect(++depth < DEEPEST, "less nesting");
    if (take("(")) {
      node = either();
      expect(take(")"), "a closing bracket");
    } else if (take("not")) node = { kind: "not", parts: [operand()], text: since(start) };
    else if (take("true") || take("false")) node = { kind: since(start).toLowerCase(), text: since(start) };
    else node = { kind: "comparison", ...comparison(), text: since(start) };
    depth--;
    return node;
  }
  function chain(kind, part) {
    const [start, parts] = [at, [part()]];
    while (take(kind)) parts.push(part());
    return parts.length > 1 ? { kind, parts, text: since(start) } : parts[0];
  }
  const either = () => chain("or", () => chain("and", operand));

  const tree = either();
  expect(!next(), '"and" or "or"');
  return tree;
}

export function axesOf(node) {
  return node.kind === "comparison" ? [node.axis] : [...new Set((node.parts ?? []).flatMap(axesOf))];
}

/** Compares as float32, as the library does. */
export function holds(node, coordinates) {
  if (node.kind === "comparison") {
    return node.bounds.every(([sign, limit]) => TESTS[sign](Math.fround(coordinates[node.axis]), Math.fround(limit)));
  }
  if (node.kind === "and") return node.parts.every((part) => holds(part, coordinates));
  if (node.kind === "or") return node.parts.some((part) => holds(part, coordinates));
  return node.kind === "not" ? !holds(node.parts[0], coordinates) : node.kind === "true";
}
