(() => {
  const units = { year: 31536e3, month: 2628e3, week: 604800, day: 86400, hour: 3600, minute: 60 };
  const dates = () => document.querySelectorAll(".timeago[datetime]");
  function render() {
    for (const date of dates()) {
      const seconds = (Date.now() - new Date(date.getAttribute("datetime").replace(" ", "T"))) / 1e3;
      const least = "day" in date.dataset ? "day" : "minute";
      const unit = Object.keys(units).find((name) => seconds >= units[name] || name === least);
      const count = Math.max(Math.floor(seconds / units[unit]), 0);
      const language = date.getAttribute("locale")?.replaceAll("_", "-") || undefined;
      if (Number.isNaN(count)) continue;
      date.dataset.text ??= date.textContent;
      const words = new Intl.RelativeTimeFormat(language, { numeric: count ? "always" : "auto" });
      date.textContent = words.format(-count, unit);
    }
  }
  render();
  if (window.sitemapngTimeago) return;
  window.sitemapngTimeago = true;
  // Instant navigation replaces the page, and paper needs the day.
  window.document$?.subscribe(render);
  addEventListener("afterprint", render);
  addEventListener("beforeprint", () => {
    for (const date of dates()) date.textContent = date.dataset.text || date.textContent;
  });
})();
