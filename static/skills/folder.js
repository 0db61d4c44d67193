/** Sends a chosen folder as one field: an ordinary upload would lose the paths and send every file in it. */

const picker = /** @type {HTMLInputElement} */ (document.getElementById("folder"));
const form = /** @type {HTMLFormElement} */ (picker.form);
const ending = (picker.dataset.pattern ?? "").replace("*", "").toLowerCase();

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

form.addEventListener("submit", async (event) => {
  if (!picker.files?.length) return;
  event.preventDefault();
  const wanted = [...picker.files].filter((file) => file.name.toLowerCase().endsWith(ending));
  const entries = await Promise.all(wanted.map(async (file) => [file.webkitRelativePath, await base64(file)]));
  const packed = /** @type {HTMLInputElement} */ (form.elements.namedItem("packed"));
  packed.value = JSON.stringify(Object.fromEntries(entries));
  form.submit();
});
