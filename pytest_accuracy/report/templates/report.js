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

  const wordsIn = (input) => input.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
  const textOf = (root, selector) =>
    all(root, selector).map((part) => part.textContent).join(" ").toLowerCase();

  // "status:fail" must be one of a test's tags. So must "fail", unless it is in the test's name.
  function filterTests(input) {
    const tests = all(document, ".acc .test").map((element) => {
      const { tags, texts } = JSON.parse(element.dataset.terms.toLowerCase());
      return { element, tags, text: `${textOf(element, ":scope > summary .about")} ${texts.join(" ")}` };
    });
    const byLink = new Map(tests.map((test) => [`#${test.element.id}`, test]));
    for (const link of all(document, ".acc .group li a")) {
      byLink.get(link.hash).tags.push(link.closest(".group").id.replace("-", ":"));
    }
    const isTagged = (test, word) => ["status", "domain"].some((name) => test.tags.includes(`${name}:${word}`));
    const conditions = wordsIn(input).map((word) => {
      if (/^(status|domain|cause):/.test(word)) return (test) => test.tags.includes(word);
      if (!tests.some((test) => isTagged(test, word))) return (test) => test.text.includes(word);
      return (test) => isTagged(test, word) || textOf(test.element, "h2").includes(word);
    });
    for (const test of tests) test.element.hidden = !conditions.every((holds) => holds(test));
    showCount(input, tests.filter((test) => !test.element.hidden).length);
    input.parentElement.querySelector("a").hidden = !conditions.length;
  }

  // The address holds the test that was opened last, and the filter: #test-0a1b&filter=status:fail
  const filterBox = () => document.querySelector('.acc [data-search="tests"]');
  let opened = [];

  function writeAddress() {
    const test = opened.findLast((each) => !each.hidden);
    const filter = filterBox()?.value && `filter=${encodeURIComponent(filterBox().value)}`;
    history.replaceState(null, "", `#${[test?.id, filter].filter(Boolean).join("&")}`);
  }

  function followAddress() {
    keepNumbersWhole();
    const address = new URLSearchParams(location.hash.slice(1));
    if (filterBox()) filterTests(Object.assign(filterBox(), { value: address.get("filter") ?? "" }));
    const test = all(document, ".acc .test").find((each) => address.has(each.id));
    opened = test ? [Object.assign(test, { open: true })] : [];
    test?.scrollIntoView();
    scrollTreesToFault();
  }
  for (const type of ["DOMContentLoaded", "hashchange"]) window.addEventListener(type, followAddress);

  on("input", '[data-search="tests"]', (input) => {
    filterTests(input);
    writeAddress();
  });

  on("click", ".test > summary", ({ parentElement: test }, event) => {
    if (event.target.closest("a")) return;
    opened = opened.filter((each) => each !== test).concat(test.open ? [] : test);
    writeAddress();
  });

  on("click", '[href^="#filter="]', () => setTimeout(() => filterBox().closest(".tests").scrollIntoView()));

  const openBeforeSearch = new WeakMap();

  on("input", '[data-search="tree"]', (input) => {
    const tree = input.closest(".tree");
    const words = wordsIn(input);
    const branches = all(tree, "details");
    if (!openBeforeSearch.has(tree)) {
      openBeforeSearch.set(tree, new Set(branches.filter((branch) => branch.open)));
    }
    // A match is opened, as are the rows above it. Those below it stay, to be opened by hand.
    const [leading, below] = [new Set(), new Set()];
    const nodeOf = (row) => (row.matches("summary") ? row.parentElement : row);
    let count = 0;
    const rows = all(tree, ".row");
    for (const row of rows) {
      const text = textOf(row, ".name, .badge");
      const isMatch = words.length > 0 && words.every((word) => text.includes(word));
      row.classList.toggle("match", isMatch);
      count += isMatch;
      if (isMatch || below.has(nodeOf(row).parentElement)) below.add(nodeOf(row));
      for (let node = row; isMatch && node !== tree; node = node.parentElement) leading.add(node);
    }
    for (const node of rows.map(nodeOf)) {
      node.hidden = words.length > 0 && !leading.has(node) && !below.has(node);
    }
    for (const branch of branches) {
      branch.open = (words.length ? leading : openBeforeSearch.get(tree)).has(branch);
    }
    if (!words.length) openBeforeSearch.delete(tree);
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

  // A browser breaks a line at an exponent's sign, and no style can stop that.
  const NUMBER = /((?<![\w.])[-+]?\d+(?:\.\d*)?e[-+]\d+|^-?\d+\.\d+$)/;
  const joined = new WeakSet();
  function keepNumbersWhole() {
    for (const root of all(document, ".acc").filter((each) => !joined.has(each))) {
      joined.add(root);
      const isLeftOut = (node) => node.matches?.(".rows, .number, script");
      const choose = (node) => (isLeftOut(node) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
      const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_ALL, choose), []];
      while (walker.nextNode()) if (NUMBER.test(walker.currentNode.data)) texts.push(walker.currentNode);
      const whole = (textContent) => Object.assign(document.createElement("span"), { className: "number", textContent });
      for (const text of texts) {
        text.replaceWith(...text.data.split(NUMBER).map((part, at) => (at % 2 ? whole(part) : part)));
      }
    }
  }

  for (const type of ["load", "click"]) {
    window.addEventListener(type, () => setTimeout(() => [keepNumbersWhole(), scrollTreesToFault()]));
  }

  function showReading(chart, name, parts) {
    const title = Object.assign(document.createElement("b"), { textContent: name });
    chart.querySelector(".reading, .cell-value")?.replaceChildren(title, parts.join("  ·  "));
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
    const parts = values.flatMap((value, index) => (value ? [`${series[index]} ${value}`] : []));
    showReading(plot.parentElement, name, parts);
    Object.assign(plot.querySelector(".cursor"), { hidden: false }).style.left = `${x}%`;
  }

  // A finger makes no move before it taps.
  for (const type of ["pointermove", "pointerdown"]) {
    on(type, ".plot", (plot, event) => {
      const box = plot.getBoundingClientRect();
      const x = (100 * (event.clientX - box.left)) / box.width;
      read(plot, ({ readings }) => {
        const distances = readings.map(([place]) => Math.abs(place - x));
        return distances.reduce((best, distance, at) => (distance < distances[best] ? at : best), 0);
      });
    });
    on(type, ".heat tbody td", (cell) => {
      const [heat, row] = [cell.closest(".heat"), cell.parentElement];
      const column = JSON.parse(heat.dataset.columns)[all(row, "td").indexOf(cell)];
      const place = [row.querySelector("th")?.textContent, column].filter(Boolean).join(" → ");
      showReading(heat, place, [cell.title]);
    });
  }

  on("keydown", ".plot", (plot, event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    read(plot, ({ at }) => at + step);
  });

  // A sandboxed page has no storage, and the button must work there too.
  const THEME = "pytest-accuracy-theme";
  const page = document.querySelector(".acc.page");
  try {
    if (page) page.style.colorScheme = localStorage.getItem(THEME);
  } catch {}

  on("click", "[data-theme]", () => {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const isDark = page.style.colorScheme ? page.style.colorScheme === "dark" : prefersDark;
    page.style.colorScheme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(THEME, page.style.colorScheme);
    } catch {}
  });
})();
