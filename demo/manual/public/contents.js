// Where the contents scroll by themselves, they open at this page. The text stays where it is.
const contents = document.getElementById('_contents');
const current = contents.querySelector('[aria-current]');
if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
