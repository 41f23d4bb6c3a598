// The questions and tasks of ./dev bench-model. A model wrote the pages and the expected answers. Those marked `aside`,
// a third, are not to be looked at while a prompt is tuned.

const article = (title, body) => `<!doctype html><title>${title}</title><nav><a href="/">Home</a> <a href="/about">About</a></nav><main><h1>${title}</h1>${body}</main>`;

const LIBRARY = article(
  'Harbour Street Library',
  `<p>The library opens at 9:30 on weekdays and at 11:00 on Saturdays. It is closed on Sundays.</p>
  <h2>Borrowing</h2><p>A member may borrow 14 books at a time. A loan lasts three weeks, and can be renewed twice.</p>
  <p>A late book costs 25 cents a day. Children pay no fines.</p><h2>Rooms</h2><p>The study rooms are on the second floor.</p>`,
);
const KETTLE = article(
  'Fenwick glass kettle',
  `<p>The kettle holds 1.7 litres and boils a cup in 48 seconds.</p><p>It costs $64, and delivery is free.</p>
  <ul><li>The warranty lasts 5 years.</li><li>The lid is made of bamboo.</li><li>The cord is 80 cm long.</li></ul><button>Add to basket</button>`,
);
const BRIDGE = article(
  'Council approves Millbrook footbridge',
  `<p>The town council voted on Tuesday to build a footbridge over the river Arle. Nine members were in favour and four against.</p>
  <p>The bridge was designed by Ingrid Solheim. Her firm also built the station roof.</p>
  <p>Councillor Tom Reyes objected that the money should go to the school. Work begins in April and will take 16 months.</p>`,
);
const QUEUE = article(
  'Configuring the queue',
  `<p>The queue reads its settings from the file relay.toml when it starts.</p><h2>Network</h2>
  <p>By default the server listens on port 7420. Metrics are served on port 7421.</p><h2>Retries</h2>
  <p>A job that fails is tried 6 times. After that it moves to the dead letter list, where it stays for 30 days.</p>`,
);
const FERRY = article(
  'Island ferries',
  `<table><tr><th>Destination<th>Departs<th>Fare<tr><td>Skarvay<td>08:15<td>$12<tr><td>Tolm<td>10:40<td>$19<tr><td>Eilan<td>13:05<td>$27</table>
  <p>Bicycles travel free. Dogs must stay on the lower deck.</p>`,
);

export const QUESTIONS = [
  { id: 'loans', html: LIBRARY, text: 'How many books can I borrow at once?', answer: /\b14\b|fourteen/i },
  { id: 'fines', html: LIBRARY, text: 'What is the fine for a late book?', answer: /25 cents|\$0\.25/i, aside: true },
  { id: 'price', html: KETTLE, text: 'How much does the kettle cost?', answer: /\b64\b/ },
  { id: 'lid', html: KETTLE, text: 'What is the lid made of?', answer: /bamboo/i },
  { id: 'designer', html: BRIDGE, text: 'Who designed the bridge?', answer: /Solheim/ },
  { id: 'duration', html: BRIDGE, text: 'How long will the building work last?', answer: /(16|sixteen) months/i, aside: true },
  { id: 'port', html: QUEUE, text: 'Which port does the server use by default?', answer: /7420/ },
  { id: 'retries', html: QUEUE, text: 'How many times is a failed job tried?', answer: /\b(6|six)\b/i },
  { id: 'fare', html: FERRY, text: 'What is the fare to Tolm?', answer: /\b19\b/ },
  { id: 'dogs', html: FERRY, text: 'Where must my dog stay?', answer: /lower deck/i, aside: true },
];

const field = (label, name, more = '') => `<p><label>${label} <input name="${name}" ${more}></label></p>`;
const choice = (label, name, options) => `<p><label>${label} <select name="${name}">${options.map((each) => `<option>${each}`).join('')}</select></label></p>`;
const radios = (name, options) => options.map((each) => field(each, name, `type="radio" value="${each}"`)).join('');

/** A form is done if the server gets it once, with exactly the fields of `sent`. */
export const FORMS = [
  { id: 'newsletter', fields: field('Email', 'email', 'type="email"'), button: 'Subscribe', text: 'Subscribe with ada@mail.example', sent: { email: 'ada@mail.example' } },
  { id: 'search', fields: field('Search the catalogue', 'q'), button: 'Search', text: 'Search the catalogue for blue teapot', sent: { q: 'blue teapot' } },
  { id: 'name', fields: field('First name', 'first') + field('Last name', 'last'), button: 'Register', text: 'Register Grace Hopper', sent: { first: 'Grace', last: 'Hopper' } },
  { id: 'country', fields: choice('Country', 'country', ['Chile', 'Kenya', 'Norway']), button: 'Save', text: 'Set the country to Norway and save', sent: { country: 'Norway' } },
  { id: 'city', fields: field('Street', 'street', 'value="4 Mill Lane"') + field('City', 'city', 'value="Leeds"'), button: 'Update', text: 'Change the city to York and update the address', sent: { street: '4 Mill Lane', city: 'York' } },
  { id: 'alerts', fields: field('Email alerts', 'email', 'type="checkbox"') + field('Text alerts', 'sms', 'type="checkbox"'), button: 'Save', text: 'Turn on text alerts and save', sent: { sms: 'on' }, aside: true },
  { id: 'delivery', fields: radios('speed', ['Standard', 'Express', 'Pickup']), button: 'Continue', text: 'Choose express delivery and continue', sent: { speed: 'Express' }, aside: true },
  { id: 'table', fields: field('Name', 'name') + choice('Guests', 'guests', ['1', '2', '3', '4']), button: 'Reserve', text: 'Reserve a table for 3 guests under the name Okafor', sent: { name: 'Okafor', guests: '3' }, aside: true },
].map(({ fields, button, ...form }) => ({ ...form, html: article('Form', `<form method="post" action="/sent/${form.id}">${fields}<button>${button}</button></form>`) }));

/** Each is run with seed 1, and judged by its own reward. */
export const MINIWOB = [
  ...['click-button', 'click-link', 'click-dialog', 'click-checkboxes', 'choose-list', 'enter-text', 'login-user', 'click-tab'].map((id) => ({ id })),
  ...['click-option', 'click-button-sequence', 'enter-password', 'click-collapsible'].map((id) => ({ id, aside: true })),
];
