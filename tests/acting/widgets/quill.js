import Quill from 'quill';

const quill = new Quill('#root');
Object.assign(quill.root, { ariaLabel: 'Editor' }).style.whiteSpace = 'pre-wrap';
quill.setText('old\ntext');
window.model = () => quill.getText().replace(/\n$/, '');
window.html = () => quill.getSemanticHTML();
