// Keeps the part of the page that is marked data-live up to date, and the keyboard's place in it.
const live = document.querySelector("[data-live]");
let shown = live?.innerHTML;

async function refresh() {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(live.id);
  if (!fresh?.hasAttribute("data-live")) {
    location.reload(); // the application has ended, and the rest of the page has changed too
  } else if (fresh.innerHTML !== shown) {
    shown = fresh.innerHTML;
    const link = live.contains(document.activeElement) && document.activeElement.getAttribute("href");
    const folds = [...live.querySelectorAll("details")].map((fold) => ({ open: fold.open, focused: fold.contains(document.activeElement) }));
    live.replaceChildren(...fresh.childNodes);
    [...live.querySelectorAll("a")].find((a) => a.getAttribute("href") === link)?.focus();
    live.querySelectorAll("details").forEach((fold, i) => {
      fold.open = folds[i]?.open;
      if (folds[i]?.focused) fold.querySelector("summary").focus();
    });
  }
}

function schedule() {
  setTimeout(() => (document.hidden ? Promise.resolve() : refresh()).then(schedule, schedule), 1000);
}

if (live) schedule();
