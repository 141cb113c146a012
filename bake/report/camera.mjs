// A camera that orbits a target. Points of the canvas are in its heights, from its middle, with y
// downwards.
import {clamp} from 'vbake/dom';

export const HALF_HEIGHT = 0.3;  // tangent of half the field of view

export const along = (point, direction, length) => point.map((x, i) => x + direction[i] * length);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export class Camera {
  constructor() { this.reset(); }

  reset() { Object.assign(this, {yaw: 0.73, pitch: 0.3, distance: 1.45, target: [0, 0, 0]}); }

  /** `back` is the unit direction from the target to the eye. */
  lookAt(target, back, distance) {
    Object.assign(
        this, {yaw: Math.atan2(back[0], back[2]), pitch: Math.asin(back[1]), distance, target});
  }

  axes() {
    const [sy, cy, sp, cp] =
        [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    const back = [sy * cp, sp, cy * cp];
    return {
      right: [cy, 0, -sy],
      up: [-sy * sp, cp, -cy * sp],
      back,
      eye: along(this.target, back, this.distance)
    };
  }

  orbit(dx, dy) {
    this.yaw -= 4 * dx;
    this.pitch = clamp(this.pitch + 4 * dy, -Math.PI / 2, Math.PI / 2);
  }

  pan(dx, dy) {
    const {right, up} = this.axes();
    const reach = 2 * HALF_HEIGHT * this.distance;
    this.target = along(along(this.target, right, -dx * reach), up, dy * reach);
  }

  /** Puts the target at that depth, and leaves the picture as it is. */
  focus(depth) {
    this.target = along(this.target, this.axes().back, this.distance - depth);
    this.distance = depth;
  }

  /** What lies at the point stays there. */
  zoom(factor, [x, y]) {
    const distance = clamp(this.distance * factor, 1e-5, 20);
    const share = distance / this.distance - 1;
    this.pan(x * share, y * share);
    this.distance = distance;
  }

  /** The origin and the direction of the ray through a point. Its lengths are depths. */
  ray([x, y]) {
    const {right, up, back, eye} = this.axes();
    const ahead = back.map((c) => -c);
    return [eye, along(along(ahead, right, 2 * HALF_HEIGHT * x), up, -2 * HALF_HEIGHT * y)];
  }

  /** Where a position appears, and how large a length of 1 is there. Null if it is behind. */
  project(position) {
    const {right, up, back, eye} = this.axes();
    const offset = along(position, eye, -1);
    const scale = -1 / (2 * HALF_HEIGHT * dot(offset, back));
    return scale > 0 ? {x: dot(offset, right) * scale, y: -dot(offset, up) * scale, scale} : null;
  }
}
