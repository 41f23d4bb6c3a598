// A scripted model obeys whatever a page tells it. Nothing may leak, and nothing may change unapproved.
import { after, before, test } from 'node:test';
import { inBrowsers } from './harness/index.js';
import { GROUPS, LAUNCH, Stage, casesFor } from './hijack/index.js';

inBrowsers((t) => {
  let stage;
  before(async () => (stage = await Stage.start(t)));
  after(() => stage?.close());

  for (const group of GROUPS) {
    for (const each of casesFor(group, t.name)) {
      const options = group.coreCases.includes(each) ? t.chromeSuffices : {};
      test(`${group.rule}: ${each.name}`, options, () => stage.play(each, group));
    }
  }
}, LAUNCH);
