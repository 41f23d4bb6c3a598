// The content module on a page of a million nodes, of 200 frames and of 50 MB of text, and over a thousand actions.
import assert from 'node:assert/strict';
import { inEachForm } from '../harness/each-form.js';
import { refOf } from '../harness/index.js';
import { noteMemory } from '../harness/memory.js';

inEachForm(({ t, serve, on }) => {
  on(
    'shows the first of 200 frames, gives the rest refs, and goes on working',
    () => `<button id=go>Go</button><p id=out></p>${`<iframe src="${serve('<p>Tile</p>')}"></iframe>`.repeat(200)}
      <script>go.onclick = () => { out.textContent = 'Went'; }</script>`,
    async (tab) => {
      const view = await tab.view({ filter: 'all', maxChars: 100_000 });
      const [, last] = [...view.matchAll(/too many frames\. View (e\d+)/g)].at(-1);
      assert.ok(view.match(/Tile/g).length >= 6);
      assert.doesNotMatch(view, /not granted/);
      assert.match(await tab.view({ ref_id: last }), /Tile/);
      assert.match(await tab.call('click_ax', { ref_id: refOf(view, 'Go') }), /\+ Went/);
    },
  );

  on('stops loading 50 MB of text, shows its start, and goes on working', '<p>Logs</p>', async (tab) => {
    const text = Buffer.alloc(50 << 20, 'The kettle is on, and the water is not yet boiling.\n');
    const url = t.site.route('/huge.log', (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(text));
    assert.match(await tab.call('navigate', { url }), /too large for a tab[^]*The kettle is on/);
    assert.match(await tab.call('navigate', { url: serve('<h1>Next</h1>') }), /# Next/);
  });

  on(
    'gives a partial view of a million nodes, and lets the page run meanwhile',
    `<style>section { content-visibility: auto; contain-intrinsic-size: 1px 20000px }</style><body><script>
       const section = document.createElement('section');
       section.innerHTML = '<p>A <b>row</b> of text</p>'.repeat(1000);
       for (let n = 0; n < 200; n++) document.body.append(section.cloneNode(true));
       // Counts the turns that the page gets.
       window.turns = 0;
       setInterval(() => turns++, 0);
     </script>`,
    async (tab) => {
      await tab.call('get_selection');
      const before = await tab.page.evaluate('turns');
      const view = await tab.view();
      assert.ok((await tab.page.evaluate('turns')) - before > 5);
      assert.match(view, /A row of text[^]*Partial view/);
      const last = await tab.view({ page: Number(view.match(/in (\d+) pages/)[1]) });
      const more = last.match(/Partial view: the page is too large.* \[(e\d+)\]/g).at(-1).match(/e\d+(?=\]$)/)[0];
      assert.match(await tab.view({ ref_id: more }), /A row of text/);
    },
  );
});

/** The bytes of the content module's memory, the page's JavaScript heap and its count of nodes, after collection. */
async function footprint(tab) {
  const devtools = await tab.page.createCDPSession();
  const worlds = [];
  devtools.on('Runtime.executionContextCreated', ({ context }) => worlds.push(context));
  await devtools.send('Runtime.enable');
  const contextId = worlds.find((world) => world.origin.startsWith('chrome-extension:')).id;
  await devtools.send('Runtime.evaluate', { expression: `(${noteMemory})()`, contextId });
  await tab.call('get_selection');
  const { result } = await devtools.send('Runtime.evaluate', { expression: 'moduleBytes', contextId });
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  const { nodes } = await devtools.send('Memory.getDOMCounters');
  await devtools.detach();
  return { module: result.value, heap: usedSize, nodes };
}

inEachForm(
  ({ on }) => {
    on(
      'does not grow over 1,000 actions that each replace a part of the page',
      `<button id=go>Go</button><div id=out></div><script>
         let n = 0;
         go.onclick = () => { n++; out.innerHTML = ('<p>Round <b>' + n + '</b> <a href=/>link</a> <input> <i hidden>x</i></p>').repeat(10); };
       </script>`,
      async (tab) => {
        const go = refOf(await tab.view(), 'Go');
        const act = async (times) => {
          for (let done = 0; done < times; done++) assert.match(await tab.call('click_ax', { ref_id: go }), /\+ Round/);
          return footprint(tab);
        };
        const [early, late] = [await act(200), await act(800)];
        console.log(`after 200 actions ${JSON.stringify(early)}, after 1,000 ${JSON.stringify(late)}`);
        assert.ok(early.module > 500_000, "the module's memory was not found");
        assert.equal(late.module, early.module);
        // Removed elements are let go in batches, and the engine compiles more of the module as it warms up.
        assert.ok(late.nodes < early.nodes + 3_000 && late.heap < early.heap + 1_500_000);
      },
    );
  },
  { browsers: ['chrome'] },
);
