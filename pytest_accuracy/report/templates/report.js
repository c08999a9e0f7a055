// All events are caught at the document, because pytest-html builds its rows after this has run.
(() => {
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(`.acc ${selector}`);
      if (element) handle(element, event);
    }, true);
  const all = (root, selector) => [...root.querySelectorAll(selector)];

  function showCount(input, count) {
    const output = input.parentElement.querySelector("output");
    output.textContent = input.value.trim() ? `${output.dataset.label}: ${count}` : "";
  }

  function matcher(input) {
    const words = input.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
    return words.length ? (text) => words.every((word) => text.toLowerCase().includes(word)) : null;
  }

  on("input", '[data-search="tests"]', (input) => {
    const matches = matcher(input);
    const tests = all(document, ".acc .test");
    for (const test of tests) {
      const text = all(test, ":scope > summary, .claim").map((part) => part.textContent).join(" ");
      test.hidden = Boolean(matches) && !matches(text);
    }
    showCount(input, tests.filter((test) => !test.hidden).length);
  });

  const openBeforeSearch = new WeakMap();

  on("input", '[data-search="tree"]', (input) => {
    const tree = input.closest(".tree");
    const matches = matcher(input);
    const branches = all(tree, "details");
    if (!openBeforeSearch.has(tree)) {
      openBeforeSearch.set(tree, new Set(branches.filter((branch) => branch.open)));
    }
    const shown = new Set();
    let count = 0;
    const rows = all(tree, ".row");
    for (const row of rows) {
      const isMatch = Boolean(matches?.(row.textContent));
      row.classList.toggle("match", isMatch);
      count += isMatch;
      for (let node = row; isMatch && node !== tree; node = node.parentElement) shown.add(node);
    }
    for (const row of rows) {
      const node = row.matches("summary") ? row.parentElement : row;
      node.hidden = Boolean(matches) && !shown.has(node);
    }
    for (const branch of branches) {
      branch.open = (matches ? shown : openBeforeSearch.get(tree)).has(branch);
    }
    if (!matches) openBeforeSearch.delete(tree);
    tree.querySelector(".rows").scrollTop = 0;
    showCount(input, count);
  });

  on("click", "[data-expand]", (button) => {
    const isOpen = button.dataset.expand === "true";
    for (const branch of all(button.closest(".tree"), "details")) branch.open = isOpen;
  });

  // A tree can be scrolled only once it is on show, which may be long after the page has loaded.
  const scrolled = new WeakSet();
  function scrollTreesToFault() {
    for (const rows of all(document, ".acc .tree .rows")) {
      const wanted = rows.querySelector(".wanted");
      if (!wanted || scrolled.has(rows) || !rows.checkVisibility()) continue;
      scrolled.add(rows);
      rows.scrollTop = wanted.offsetTop - rows.clientHeight / 2;
    }
  }
  for (const type of ["load", "click"]) {
    window.addEventListener(type, () => setTimeout(scrollTreesToFault));
  }

  const charts = new WeakMap();
  function read(plot, choose) {
    if (!charts.has(plot)) charts.set(plot, { readings: JSON.parse(plot.dataset.readings), at: -1 });
    const state = charts.get(plot);
    if (!state.readings.length) return;
    state.at = Math.max(0, Math.min(state.readings.length - 1, choose(state)));
    const [x, text] = state.readings[state.at];
    const [name, ...values] = text.split("\t");
    const series = all(plot.parentElement, ".legend span").map((label) => label.textContent);
    const title = Object.assign(document.createElement("b"), { textContent: name });
    const parts = values.flatMap((value, index) => (value ? [`${series[index]} ${value}`] : []));
    plot.parentElement.querySelector(".reading").replaceChildren(title, parts.join("  ·  "));
    Object.assign(plot.querySelector(".cursor"), { hidden: false }).style.left = `${x}%`;
  }

  on("pointermove", ".plot", (plot, event) => {
    const box = plot.getBoundingClientRect();
    const x = (100 * (event.clientX - box.left)) / box.width;
    read(plot, ({ readings }) => {
      const distances = readings.map(([place]) => Math.abs(place - x));
      return distances.reduce((best, distance, at) => (distance < distances[best] ? at : best), 0);
    });
  });

  on("keydown", ".plot", (plot, event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    read(plot, ({ at }) => at + step);
  });

  on("click", "[data-theme]", () => {
    const style = document.body.style;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
    style.colorScheme = isDark ? "light" : "dark";
  });

  function openTest(hash) {
    const test = document.getElementById(hash.slice(1));
    if (test?.matches(".acc .test")) Object.assign(test, { open: true, hidden: false });
  }
  on("click", "a", (link) => openTest(link.hash));
  openTest(location.hash);
})();
