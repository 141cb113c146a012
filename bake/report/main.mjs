// Fills in the page's text, and then adds the picture if the browser can draw it.
import {listChanges, showBanner} from 'vbake/changes';
import {changes} from 'vbake/data';
import {byId} from 'vbake/dom';
import {listParts} from 'vbake/parts';
import {showRecords} from 'vbake/records';
import {Stage} from 'vbake/stage';

let stage = null;

function dropPicture() {
  stage = null;
  document.body.classList.add('text-only');
  document.body.dataset.ready = 'true';
}

showBanner();
showRecords();
listParts(() => stage?.redraw());
if (changes) listChanges((change) => stage?.visit(change));

const gl = byId('view').getContext('webgl2', {alpha: false});
if (gl) {
  stage = new Stage(gl);
  byId('view').addEventListener('webglcontextlost', dropPicture);
} else {
  dropPicture();
}
