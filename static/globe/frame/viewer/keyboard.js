// Moves the camera with the keyboard: arrows turn the globe, plus and minus zoom.
import { camera, scene } from "./viewer.js";

export function startKeyboard() {
  const { canvas } = scene;
  Object.assign(canvas, {
    tabIndex: 0,
    role: "application",
    ariaLabel: "Globe. Arrow keys move; plus and minus zoom.",
  });
  canvas.addEventListener("keydown", (event) => {
    const { height } = camera.positionCartographic;
    const angle = Math.min(0.1, height / 6e7);
    const flat = scene.mode !== Cesium.SceneMode.SCENE3D;
    /** @type {Record<string, () => void>} */
    const moves = {
      ArrowLeft: () => (flat ? camera.moveLeft(height / 10) : camera.rotateLeft(angle)),
      ArrowRight: () => (flat ? camera.moveRight(height / 10) : camera.rotateRight(angle)),
      ArrowUp: () => (flat ? camera.moveUp(height / 10) : camera.rotateDown(angle)),
      ArrowDown: () => (flat ? camera.moveDown(height / 10) : camera.rotateUp(angle)),
      "+": () => camera.zoomIn(height / 4),
      "-": () => camera.zoomOut(height / 3),
    };
    const move = moves[event.key === "=" ? "+" : event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move();
  });
}
