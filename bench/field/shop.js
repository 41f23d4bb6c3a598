// django-oscar, and the task that starts in the mail and ends there.
import { search } from './mail.js';
import { addressIn, click, editorIn, fill, open, read, refsOnLines, submit } from './steps.js';

/** @param {string} title */
const findProduct = (title) => [open('/dashboard/catalogue/'), submit('textbox "Product title"', title)];

/** @type {import('./steps.js').Solvers} */
export const shop = {
  async 'shop-lookup'({ turn }) {
    const number = read(await turn(open('/dashboard/orders/?order_number=&name=Jansen')), /\[(\d{4})\].*Cancelled/);
    return `${number}: ${read(await turn(click(`link "${number}"`)), /\[([^\]]* (?:250 g|1 kg))\]/)}`;
  },

  async 'shop-order'({ turn }) {
    const add = (/** @type {string} */ title) => [submit('textbox "Search"', title), click(`"Add to basket" near "${title}"`)];
    await turn(...add('Ethiopia Guji Natural 250 g'), ...add('Ethiopia Guji Natural 250 g'), ...add('Paper filters size 02'), open('/checkout/'));
    await turn(
      fill('"First name"', 'Sam'),
      fill('"Last name"', 'Ortega'),
      fill('"First line of address"', '12 Mill Lane'),
      fill('"City"', 'Utrecht'),
      fill('"Post/Zip-code"', '3511 AB'),
      fill('"Country"', 'Netherlands'),
      click('button "Continue"'),
      click('"Continue"'),
      click('button "Place order"'),
    );
  },

  async 'shop-describe'({ turn }) {
    const form = await turn(...findProduct('Hand grinder'), click('link "Hand grinder"'));
    await turn(fill(editorIn(form), '**Steel burrs**, two-year warranty.'), click('button "Save"'));
  },

  async 'shop-ship'({ turn }) {
    const orders = await turn(open('/dashboard/orders/?order_number=&status=Pending'));
    const ticks = refsOnLines(orders, /Lena Fischer|Oliver Quist/).map((ref) => fill(ref, 'true'));
    await turn(...ticks, fill('css=[name=new_status]', 'Shipped'), click('button "Change status"'));
  },

  async 'shop-delete'({ turn }) {
    const [first, second] = (await turn(...findProduct('Enamel mug'))).match(/LK-\d+/g) ?? [];
    const stock = await turn(click(`link "Enamel mug" near "${first}"`), click('"Stock and pricing"'));
    const code = stock.includes('value="0"') ? first : second;
    await turn(...findProduct('Enamel mug'), click(`"Actions" near "${code}"`), click(`"Delete" near "${code}"`), click('button "Delete"'));
  },

  async 'cross-price'({ turn, task }) {
    const price = read(await turn(search('Rwanda'), click('link "New price for the Rwanda"')), /to (\d+\.\d\d)/);
    await turn(open(addressIn(task)), ...findProduct('Rwanda Huye 250 g'), click('link "Rwanda Huye 250 g"'), click('"Stock and pricing"'));
    await turn(fill('css=#id_stockrecords-0-price', price), click('button "Save"'));
  },
};
