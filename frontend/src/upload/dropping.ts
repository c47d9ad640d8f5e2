/** Files may be dropped anywhere on the page. The zone lights up while they are over it. */
export function enableDropping(zone: HTMLElement, onDrop: (files: FileList) => void): void {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    onDrop(event.dataTransfer.files);
  });
}
