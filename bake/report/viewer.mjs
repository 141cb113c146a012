// Draws meshes with a colour at each vertex, side by side. legend.mjs has the same ramps.
import {HALF_HEIGHT} from 'vbake/camera';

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

export class Viewer {
  #meshes = new Map();
  #sides = [];

  /** `gl` is a WebGL 2 context. */
  constructor(gl) {
    this.gl = gl;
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
    for (const feature
             of [gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.POLYGON_OFFSET_FILL, gl.SCISSOR_TEST])
      gl.enable(feature);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.42, 0.44, 0.47, 1);
  }

  #upload(kind, values, buffer = this.gl.createBuffer()) {
    this.gl.bindBuffer(kind, buffer);
    this.gl.bufferData(kind, values, this.gl.STATIC_DRAW);
  }

  /** Binds the mesh's vertex array, which is made on first use. Returns its buffer of colours. */
  #bind(mesh) {
    const {gl} = this;
    if (!this.#meshes.has(mesh)) {
      this.#meshes.set(mesh, {array: gl.createVertexArray(), colors: gl.createBuffer()});
      gl.bindVertexArray(this.#meshes.get(mesh).array);
      this.#upload(gl.ELEMENT_ARRAY_BUFFER, mesh.triangles);
      this.#upload(gl.ARRAY_BUFFER, mesh.positions);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
      this.#upload(gl.ARRAY_BUFFER, mesh.albedos);
      gl.vertexAttribPointer(1, 3, gl.UNSIGNED_BYTE, true, 0, 0);
      for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
    }
    gl.bindVertexArray(this.#meshes.get(mesh).array);
    return this.#meshes.get(mesh).colors;
  }

  /** `sides` holds one {mesh, colors}, or one for each side of the wipe. */
  setSides(sides) {
    this.#sides = sides.map(({mesh}) => mesh);
    for (const {mesh, colors} of sides) {
      this.#upload(this.gl.ARRAY_BUFFER, colors, this.#bind(mesh));
      this.gl.vertexAttribPointer(2, 3, this.gl.FLOAT, false, 0, 0);
    }
  }

  draw({camera, partsOf, style, gain, withAlbedo, wipe, marked}) {
    const {gl} = this;
    const width = Math.round(gl.canvas.clientWidth * devicePixelRatio);
    const height = Math.round(gl.canvas.clientHeight * devicePixelRatio);
    if (gl.canvas.width !== width || gl.canvas.height !== height)
      Object.assign(gl.canvas, {width, height});
    gl.viewport(0, 0, width, height);
    const at = (name) => gl.getUniformLocation(this.program, name);
    const {right, up, back, eye} = camera.axes();
    gl.uniformMatrix3fv(at('axes'), false, [...right, ...up, ...back]);
    gl.uniform3fv(at('eye'), eye);
    gl.uniform3f(at('lens'), height / width / HALF_HEIGHT, 1 / HALF_HEIGHT, camera.distance / 50);
    gl.uniform1f(at('gain'), gain);
    gl.uniform1f(at('albedoShare'), withAlbedo ? 1 : 0);
    const edges = this.#sides.length > 1 ? [0, Math.round(wipe * width), width] : [0, width];
    for (const [side, mesh] of this.#sides.entries()) {
      gl.scissor(edges[side], 0, edges[side + 1] - edges[side], height);
      gl.depthMask(true);
      gl.depthFunc(gl.LEQUAL);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      this.#bind(mesh);
      gl.uniform1f(at('style'), STYLES.indexOf(style));
      for (const glass of [false, true]) {
        gl.uniform1f(at('opacity'), !glass ? 1 : style === 'heat' ? 0.6 : 0.2);
        gl.depthMask(!glass);
        this.#drawFrontsOverBacks(partsOf(mesh).filter((part) => part.isGlass === glass));
      }
      gl.uniform1f(at('style'), -1);
      gl.depthFunc(gl.ALWAYS);
      if (marked?.bake.mesh === mesh) gl.drawArrays(gl.POINTS, marked.vertex, 1);
    }
  }

  // Of two faces that lie back to back, the one that faces the viewer must show.
  #drawFrontsOverBacks(parts) {
    for (const [culled, offset] of [[this.gl.FRONT, 1], [this.gl.BACK, 0]]) {
      this.gl.cullFace(culled);
      this.gl.polygonOffset(offset / 8, 4 * offset);
      this.#drawParts(parts);
    }
  }

  // Consecutive parts share a draw call, since a city has thousands of parts.
  #drawParts(parts) {
    for (let p = 0; p < parts.length;) {
      const first = parts[p].first;
      let end = first;
      for (; p < parts.length && parts[p].first === end; p++) end += parts[p].count;
      this.gl.drawElements(this.gl.TRIANGLES, 3 * (end - first), this.gl.UNSIGNED_INT, 12 * first);
    }
  }
}
