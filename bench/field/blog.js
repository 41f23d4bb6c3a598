// WordPress.
import { click, fill, open, press, read, refsOnLines, submit } from './steps.js';

/** @type {import('./steps.js').Solvers} */
export const blog = {
  async 'blog-lookup'({ turn }) {
    const list = await turn(open('/wp-admin/edit.php'), submit('"Search Posts"', 'Kenya harvest report'));
    const title = read(list, /\[(Kenya harvest report[^\]]*)\].*Priya Nayar.*2024/);
    return read(await turn(click(`"View" near "${title}"`)), /(\d+ bags)/);
  },

  async 'blog-edit'({ turn }) {
    await turn(open('/wp-admin/edit.php?post_status=draft'), click('link "Cold brew at home"'));
    await turn(
      fill('"Paragraph block"', '16 hours', { replace: '12 hours' }),
      click('button "Post" in region "Editor settings"'),
      click('button "Categories"'),
      fill('checkbox "Brewing"', 'true'),
      fill('checkbox "Uncategorized"', 'false'),
      click('button "Tags"'),
      submit('"Add New Tag"', 'summer'),
    );
    await turn(click('button "Publish"'), click('button "Publish" in region "Editor publish"'));
  },

  async 'blog-write'({ turn }) {
    await turn(
      open('/wp-admin/post-new.php'),
      fill('"Add title"', 'Open roastery day'),
      press('Enter'),
      fill('textbox "Empty block"', '## What to expect\n\n- Tour\n- Tasting\n- Latte art'),
      click('button "Save draft"'),
    );
  },

  async 'blog-spam'({ turn }) {
    const list = await turn(open('/wp-admin/edit-comments.php'), submit('"Search Comments"', 'promo@deals.example.org'));
    const ticks = refsOnLines(list, /checkbox.*\[promo@deals\.example\.org\]/).map((ref) => fill(ref, 'true'));
    await turn(...ticks, fill('css=#bulk-action-selector-top', 'Mark as spam'), click('css=#doaction'));
  },

  async 'blog-trash'({ turn }) {
    await turn(open('/wp-admin/edit.php'), submit('"Search Posts"', 'Holiday opening hours'), click('"Trash" near "2024"'));
  },
};
