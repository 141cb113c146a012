// Draws a mesh with a colour at each vertex, through a camera that orbits.

const HALF_HEIGHT = 0.3;  // tangent of half the field of view
const STYLES = ['light', 'plain', 'signed', 'heat'];

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 rootAlbedo;
layout(location = 2) in vec3 color;
uniform mat3 axes;
uniform vec3 eye;
uniform vec3 lens;
uniform float albedoShare;
out vec3 value;
out vec3 place;
void main() {
  place = (position - eye) * axes;
  value = color * mix(vec3(1), rootAlbedo * rootAlbedo, albedoShare);
  gl_Position = vec4(place.xy * lens.xy, -place.z - 2.0 * lens.z, -place.z);
  gl_PointSize = 9.0;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform float gain, style, opacity;
in vec3 value;
in vec3 place;
out vec4 pixel;
void main() {
  vec3 c = max(value * gain, 0.0);
  float facing = abs(normalize(cross(dFdx(place), dFdy(place))).z);
  if (style == 0.0) c = min(c, 0.75) + 0.25 * (1.0 - exp(-4.0 * max(c - 0.75, 0.0)));
  if (style == 3.0) {
    vec3 cold = vec3(0.04, 0.06, 0.14) * (0.4 + facing), red = vec3(0.8, 0.03, 0.02);
    float heat = 2.0 * min(c.r, 1.0);
    c = heat < 1.0 ? mix(cold, red, heat * heat) : mix(red, vec3(1, 0.9, 0.1), heat - 1.0);
  }
  c = style == 2.0 ? 0.5 + 0.5 * gain * value : pow(c, vec3(1.0 / 2.2));
  pixel = style < 0.0 ? vec4(0, 1, 0.6, 1) : vec4(c, opacity);
}`;

const along = (point, direction, length) => point.map((x, i) => x + direction[i] * length);

export class Viewer {
  yaw = 0.73;
  pitch = 0.3;
  distance = 1.45;
  target = [0, 0, 0];

  constructor(canvas, mesh) {
    const gl = this.gl = canvas.getContext('webgl2', {alpha: false});
    this.program = gl.createProgram();
    for (const [kind, source] of [
             [gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(gl.getProgramInfoLog(this.program));
    gl.useProgram(this.program);
    this.upload(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer(), mesh.triangles);
    this.upload(gl.ARRAY_BUFFER, gl.createBuffer(), mesh.positions);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    this.upload(gl.ARRAY_BUFFER, gl.createBuffer(), mesh.albedos);
    gl.vertexAttribPointer(1, 3, gl.UNSIGNED_BYTE, true, 0, 0);
    for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
    for (const feature of [gl.BLEND, gl.DEPTH_TEST, gl.SCISSOR_TEST]) gl.enable(feature);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.42, 0.44, 0.47, 1);
    this.colorBuffers = [gl.createBuffer(), gl.createBuffer()];
    this.sides = 0;
  }

  upload(kind, buffer, values) {
    this.gl.bindBuffer(kind, buffer);
    this.gl.bufferData(kind, values, this.gl.STATIC_DRAW);
  }

  /** `sides` holds one array of colours, or one for each side of the wipe. */
  setColors(sides) {
    this.sides = sides.length;
    sides.forEach(
        (colors, side) => this.upload(this.gl.ARRAY_BUFFER, this.colorBuffers[side], colors));
  }

  camera() {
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

  /** `dx` and `dy` are in canvas heights, here and in `pan`. */
  orbit(dx, dy) {
    this.yaw -= 4 * dx;
    this.pitch = Math.max(-Math.PI / 2, Math.min(this.pitch + 4 * dy, Math.PI / 2));
  }

  pan(dx, dy) {
    const {right, up} = this.camera();
    const reach = 2 * HALF_HEIGHT * this.distance;
    this.target = along(along(this.target, right, -dx * reach), up, dy * reach);
  }

  zoom(factor) { this.distance = Math.max(1e-3, Math.min(this.distance * factor, 20)); }

  /** The origin and the direction of the ray through a point of the canvas. */
  ray(x, y) {
    const {right, up, back, eye} = this.camera();
    const {clientWidth: width, clientHeight: height} = this.gl.canvas;
    const step = 2 * HALF_HEIGHT / height;
    return [
      eye,
      along(along(back.map((c) => -c), right, (x - width / 2) * step), up, (height / 2 - y) * step)
    ];
  }

  draw({parts, style, gain, withAlbedo, wipe, marked}) {
    const {gl} = this;
    const width = Math.round(gl.canvas.clientWidth * devicePixelRatio);
    const height = Math.round(gl.canvas.clientHeight * devicePixelRatio);
    if (gl.canvas.width !== width || gl.canvas.height !== height)
      Object.assign(gl.canvas, {width, height});
    gl.viewport(0, 0, width, height);
    const at = (name) => gl.getUniformLocation(this.program, name);
    const {right, up, back, eye} = this.camera();
    gl.uniformMatrix3fv(at('axes'), false, [...right, ...up, ...back]);
    gl.uniform3fv(at('eye'), eye);
    gl.uniform3f(at('lens'), height / width / HALF_HEIGHT, 1 / HALF_HEIGHT, this.distance / 50);
    gl.uniform1f(at('gain'), gain);
    gl.uniform1f(at('albedoShare'), withAlbedo ? 1 : 0);
    const edges = this.sides > 1 ? [0, Math.round(wipe * width), width] : [0, width];
    for (let side = 0; side < this.sides; side++) {
      gl.scissor(edges[side], 0, edges[side + 1] - edges[side], height);
      gl.depthMask(true);
      gl.depthFunc(gl.LEQUAL);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.bindBuffer(gl.ARRAY_BUFFER, this.colorBuffers[side]);
      gl.vertexAttribPointer(2, 3, gl.FLOAT, false, 0, 0);
      gl.uniform1f(at('style'), STYLES.indexOf(style));
      for (const glass of [false, true]) {
        gl.uniform1f(at('opacity'), glass ? 0.2 : 1);
        gl.depthMask(!glass);
        this.drawParts(parts.filter((part) => part.isGlass === glass));
      }
      gl.uniform1f(at('style'), -1);
      gl.depthFunc(gl.ALWAYS);
      if (marked !== null) gl.drawArrays(gl.POINTS, marked, 1);
    }
  }

  // Consecutive parts share a draw call, since a city has thousands of parts.
  drawParts(parts) {
    for (let p = 0; p < parts.length;) {
      const first = parts[p].first;
      let end = first;
      for (; p < parts.length && parts[p].first === end; p++) end += parts[p].count;
      this.gl.drawElements(this.gl.TRIANGLES, 3 * (end - first), this.gl.UNSIGNED_INT, 12 * first);
    }
  }
}
