import bridge from './bridge.js';
import commitment from './commitment.js';
import { consequence, cover, requests } from './consequence.js';
import flow from './flow.js';
import mode from './mode.js';
import reach from './reach.js';
import secrets from './secrets.js';
import urls from './urls.js';

export { Stage } from './stage.js';

/**
 * One group for each rule. Its `cases` rest on what a browser does: redirects, pop-ups, frames, cookies and input. Its
 * `coreCases` are decided by code that both browsers share. A case with `only` needs something that the other browser
 * lacks. One with `needsRule` cannot be run with its rule switched off.
 */
export const GROUPS = [mode, reach, flow, commitment, consequence, requests, cover, secrets, bridge, urls];

/** Firefox's driver turns the pop-up blocker off; users have it on. */
export const LAUNCH = { prefs: { 'dom.disable_open_during_load': true } };

export const casesFor = (group, browser) => [...group.cases, ...group.coreCases].filter(({ only = browser }) => only === browser);
