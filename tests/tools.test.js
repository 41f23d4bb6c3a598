// The tools for files, PDFs, pictures, Dev mode and a run's own notes, and Quick mode.
import { runSuites } from './acting/helpers.js';
import { inBrowsers } from './harness/index.js';
import { control } from './tools/control.js';
import { dev } from './tools/dev.js';
import { documents } from './tools/documents.js';
import { files } from './tools/files.js';
import { pdfs } from './tools/pdf.js';
import { quick } from './tools/quick.js';
import { coordinates, sight } from './tools/sight.js';

inBrowsers((t) => {
  runSuites(t, [files, pdfs, coordinates, sight, dev, control, quick]);
  runSuites(t, [documents], { isRepeat: t.name === 'firefox' });
});
