// The browser decodes entities only by parsing HTML, which Trusted Types forbids.
// Each run of names has consecutive code points, from the number before it.
const RUNS =
  '34 quot 38 amp apos 60 lt 62 gt 124 vert 160 nbsp iexcl cent pound curren yen brvbar sect uml ' +
  'copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm ' +
  'raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave ' +
  'Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times ' +
  'Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring ' +
  'aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc ' +
  'otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml 338 OElig oelig ' +
  '916 Delta 931 Sigma 937 Omega 945 alpha beta gamma delta epsilon zeta eta theta iota kappa ' +
  'lambda mu nu xi omicron pi rho sigmaf sigma tau upsilon phi chi psi omega 8194 ensp emsp ' +
  '8201 thinsp 8204 zwnj zwj lrm rlm 8211 ndash mdash 8216 lsquo rsquo sbquo 8220 ldquo rdquo ' +
  'bdquo 8224 dagger Dagger bull 8230 hellip 8242 prime 8364 euro 8482 trade 8592 larr uarr rarr ' +
  'darr harr 8658 rArr 8721 sum minus 8730 radic 8734 infin 8776 asymp 8800 ne equiv 8804 le ge ' +
  '9829 hearts 10003 check';

function* readRuns(): Generator<[name: string, codePoint: number]> {
  let next = 0;
  for (const word of RUNS.split(' ')) {
    if (+word) next = +word;
    else yield [word, next++];
  }
}

const named = new Map(readRuns());

/** Decodes numeric character references and the common named ones. Others stay as written. */
export const decodeEntities = (text: string) =>
  text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi, (raw, digits?: string, name?: string) => {
    const code = name ? named.get(name) : Number(`0${digits}`);
    if (code === undefined) return raw;
    const valid = code > 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? String.fromCodePoint(code) : '\uFFFD';
  });
