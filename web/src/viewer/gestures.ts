/** Mouse, touch and keyboard on the stage. */

import type { Camera } from "./camera.ts";

/** A press that moves less than this many pixels is a tap. */
const TAP_SLACK = 6;
const KEY_STEP = 80;
export const ZOOM_STEP = 1.5;

export function followGestures(stage: HTMLElement, camera: Camera, onTap: (event: PointerEvent) => void): void {
  const pointers = new Map<number, PointerEvent>();
  let travelled = 0;

  const zoomAt = (factor: number, x: number, y: number) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    camera.zoom(factor, x - left - width / 2, y - top - height / 2);
  };
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 33;
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
    const turn = Math.max(-150, Math.min(150, pixels * (event.ctrlKey ? 5 : 1)));
    zoomAt(Math.exp(-turn / 500), event.clientX, event.clientY);
  };
  stage.addEventListener("wheel", onWheel, { passive: false });

  stage.onpointerdown = (event) => {
    travelled = pointers.size === 0 && event.button === 0 ? 0 : TAP_SLACK;
    pointers.set(event.pointerId, event);
    stage.setPointerCapture(event.pointerId);
  };
  stage.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    travelled += Math.hypot(right, down);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (!other) return camera.pan(right, down);
    const span = (one: PointerEvent) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    camera.pan(right / 2, down / 2);
    zoomAt(span(event) / span(last), (event.clientX + other.clientX) / 2, (event.clientY + other.clientY) / 2);
  };
  stage.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < TAP_SLACK) onTap(event);
  };
  stage.onpointercancel = (event) => pointers.delete(event.pointerId);

  const keys: Record<string, () => void> = {
    ArrowLeft: () => camera.pan(KEY_STEP, 0),
    ArrowRight: () => camera.pan(-KEY_STEP, 0),
    ArrowUp: () => camera.pan(0, KEY_STEP),
    ArrowDown: () => camera.pan(0, -KEY_STEP),
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    Home: () => camera.fit(),
    "0": () => camera.fit(),
  };
  stage.onkeydown = (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
}
