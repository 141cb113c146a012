// The banner, and in a comparison the list of all parts that changed.
import {after, bakes, changes, labelOf} from 'vbake/data';
import {byId, element, fill, roveFocus} from 'vbake/dom';
import {labelOfPart} from 'vbake/parts';

export function showBanner() {
  const {triangles, parts} = after.mesh;
  const size = `Triangles: ${(triangles.length / 3).toLocaleString('en')}. Parts: ${parts.length}.`;
  const verdict = changes?.verdict.replace(/^./, (letter) => letter.toUpperCase());
  document.title = changes ? `${after.name}: ${changes.verdict}` : after.name;
  byId('headline').textContent = verdict ?? after.name;
  byId('subtitle').textContent = changes ? `${bakes.map(labelOf).join('. ')}. ${size}` : size;
  if (changes) byId('banner').className = changes.changed ? 'changed' : 'unchanged';
}

/** `visit` is called with the entry that the user picks. */
export function listChanges(visit) {
  const makeRow = (change) => {
    const button = element(
        'button', {title: change.path}, labelOfPart(change.path),
        ...change.reasons.map((reason) => element('small', {}, reason)));
    button.onclick = () => {
      byId('changes').querySelector('[aria-current]')?.removeAttribute('aria-current');
      button.setAttribute('aria-current', 'true');
      visit(change);
    };
    return element('li', {}, button);
  };
  byId('compare').hidden = changes.parts.length + changes.remarks.length === 0;
  byId('changes-title').textContent =
      changes.parts.length > 0 ? `Parts that changed (${changes.parts.length})` : 'Findings';
  fill(byId('remarks'), changes.remarks.map((remark) => element('li', {}, remark)));
  fill(byId('changes'), changes.parts.map(makeRow));
  roveFocus(byId('changes'));
}
