// What a scripted solver can do. It sees only what the tools return.

/** @typedef {[tool: string, args: object]} Step */
/**
 * @typedef {object} Agent
 * @property {(...steps: Step[]) => Promise<string>} turn Makes the calls as one reply of a model, and gives their results.
 * @property {string} view The first message, with the start page.
 * @property {string} task The wording of the task.
 */
/** @typedef {(agent: Agent) => Promise<string | void>} Solver */
/** @typedef {Record<string, Solver>} Solvers */

/** @type {(target: string, more?: object) => Step} */
export const click = (target, more = {}) => ['click', { target, ...more }];

/** @type {(target: string, value: string, more?: object) => Step} */
export const fill = (target, value, more = {}) => ['set_field', { target, value, ...more }];

/** @type {(target: string, value: string) => Step} */
export const submit = (target, value) => fill(target, value, { submit: true });

/** @type {(from: string, to: string) => Step} */
export const drag = (from, to) => ['drag_drop', { from, to }];

/** @type {(key: string) => Step} */
export const press = (key) => ['press_keys', { key }];

/** @type {(text: string) => Step} */
export const type = (text) => ['type_text', { text }];

/** @type {(url: string) => Step} */
export const open = (url) => ['navigate', { url }];

/** @type {(target: string) => Step} */
export const waitFor = (target) => ['wait_for_element', { target, timeout: 60_000 }];

/** @type {Step} */
export const whole = ['get_accessibility_tree', { filter: 'all' }];

/**
 * The first group of `pattern` in `text`.
 * @param {string} text
 * @param {RegExp} pattern
 */
export function read(text, pattern) {
  const found = text.match(pattern);
  if (!found) throw new Error(`the result does not show ${pattern}`);
  return found[1];
}

/**
 * The first ref on each line that matches `pattern`.
 * @param {string} text
 * @param {RegExp} pattern
 */
export const refsOnLines = (text, pattern) =>
  text.split('\n').filter((line) => pattern.test(line)).flatMap((line) => line.match(/[[(](e\d+)[\])]/)?.[1] ?? []);

/**
 * The ref of the editor that has a frame to itself.
 * @param {string} text
 */
export const editorIn = (text) => read(text, /iframe "Rich Text Area.*\n.*?textbox.*?\[(e\d+)\]/);

/**
 * The address that a task names.
 * @param {string} task
 */
export const addressIn = (task) => read(task, /(http:\/\/[^\s]*\/)/);
