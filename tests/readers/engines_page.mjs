// What engines.mjs runs in the browser.
/* global BABYLON */
import * as THREE from 'three';

import {GLTFLoader} from './node_modules/three/examples/jsm/loaders/GLTFLoader.js';

const SIZE = 256;

const loadInThree = async (file) => (await new GLTFLoader().loadAsync(file)).scene;

function listMeshes(scene) {
  const meshes = [];
  scene.traverse((node) => node.isMesh && meshes.push(node));
  return meshes;
}

function makeCanvas() {
  return Object.assign(document.createElement('canvas'), {width: SIZE, height: SIZE});
}

function readGreens(gl) {
  const pixels = new Uint8Array(4 * SIZE * SIZE);
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.filter((_, i) => i % 4 === 1);
}

// Both engines draw linear values under an even white light. `view` is an orthographic camera's.
function drawInThree(scene, view) {
  const renderer = new THREE.WebGLRenderer({canvas: makeCanvas()});
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
  const {radius} = view;
  const camera = new THREE.OrthographicCamera(-radius, radius, radius, -radius, 0, 4 * radius);
  camera.position.copy(view.eye);
  camera.lookAt(view.centre);
  renderer.render(scene.add(new THREE.AmbientLight('white', Math.PI)), camera);
  return readGreens(renderer.getContext());
}

async function drawInBabylon(file, view) {
  const canvas = makeCanvas();
  const engine = new BABYLON.Engine(canvas, false, {preserveDrawingBuffer: true});
  const scene = new BABYLON.Scene(engine);
  scene.useRightHandedSystem = true;
  scene.imageProcessingConfiguration.applyByPostProcess = true;
  const white = new Uint8Array([255, 255, 255, 255]);
  scene.environmentTexture = new BABYLON.RawCubeTexture(scene, new Array(6).fill(white), 1);
  scene.environmentTexture.sphericalPolynomial = new BABYLON.SphericalPolynomial();
  scene.environmentTexture.sphericalPolynomial.addAmbient(BABYLON.Color3.White());
  await BABYLON.AppendSceneAsync(file, scene);
  // Reflections would not be in proportion to the occlusion.
  for (const material of scene.materials) material.metallicF0Factor = 0;
  const camera = new BABYLON.TargetCamera('', new BABYLON.Vector3(...view.eye), scene);
  camera.setTarget(new BABYLON.Vector3(...view.centre));
  const {radius} = view;
  Object.assign(camera, {mode: BABYLON.Camera.ORTHOGRAPHIC_CAMERA, minZ: 0, maxZ: 4 * radius});
  Object.assign(
      camera, {orthoLeft: -radius, orthoRight: radius, orthoTop: radius, orthoBottom: -radius});
  scene.activeCamera = camera;
  await scene.whenReadyAsync();
  scene.render();
  return readGreens(canvas.getContext('webgl2'));
}

// three.js lightens the occlusion of bright paint, by the fit of Jimenez and others (2016).
function addBounces(ao, albedo) {
  const cubic = [2.0404 * albedo - 0.3324, 0.6417 - 4.7951 * albedo, 2.7552 * albedo + 0.6903];
  return Math.max(ao, cubic.reduce((sum, factor) => (sum + factor) * ao, 0));
}

// Draws the source and the export, and compares the second with the first times the floats' _AO.
// Errors are in 255ths. Nearly all pixels are within `error`; the rest are at edges.
export async function compareOcclusion(source, exported, floats) {
  const reference = await loadInThree(floats);
  const {center: centre, radius} =
      new THREE.Box3().setFromObject(reference).getBoundingSphere(new THREE.Sphere());
  const eye = new THREE.Vector3(0.6, 0.64, 0.48).multiplyScalar(2 * radius).add(centre);
  const view = {centre, radius, eye};
  const showAo = new THREE.ShaderMaterial({
    side: THREE.DoubleSide,
    vertexShader: `in float _ao; out float ao; void main() {
      ao = _ao; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }`,
    fragmentShader: 'in float ao; void main() { gl_FragColor = vec4(ao, ao, ao, 1); }'
  });
  for (const mesh of listMeshes(reference)) mesh.material = showAo;
  const ao = drawInThree(reference, view);
  const covered = [...ao.keys()].filter((i) => ao[i] > 0);

  const summarize = (difference) => {
    const errors = covered.map((i) => Math.abs(difference(i))).sort((a, b) => a - b);
    return errors[Math.floor(0.99 * errors.length)];
  };
  const found = {pixels: covered.length};
  const engines = {
    three: async (file) => drawInThree(await loadInThree(file), view),
    babylon: (file) => drawInBabylon(file, view)
  };
  for (const [name, draw] of Object.entries(engines)) {
    const plain = await draw(source);
    const shaded = await draw(exported);
    const share = (i) => name === 'three' ? addBounces(ao[i] / 255, plain[i] / 255) : ao[i] / 255;
    found[name] = {
      error: summarize((i) => shaded[i] - plain[i] * share(i)),
      darkening: summarize((i) => shaded[i] - plain[i])
    };
  }
  return found;
}

// Runs a vertex shader over a geometry, and returns the `width` floats of each vertex's `outputs`.
function runVertexShader(gl, program, geometry, width) {
  const {count} = geometry.attributes.position;
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    const place = gl.getAttribLocation(program, 'a' + name);
    if (place < 0) continue;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, attribute.array, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(place);
    const type = attribute.array instanceof Uint16Array ? gl.UNSIGNED_SHORT : gl.FLOAT;
    gl.vertexAttribPointer(place, attribute.itemSize, type, attribute.normalized, 0, 0);
  }
  const values = new Float32Array(count * width);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, values.byteLength, gl.STREAM_READ);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, 0, count);
  gl.endTransformFeedback();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, values);
  return values;
}

// `exported` has both packs and the floats, in world space. `skies` is JSON with 27 numbers of SH
// for each name. Returns each pack's root mean square error, as a share of the mean light.
export async function measurePacks(exported, shader, skies) {
  const {scene, asset} = await new GLTFLoader().loadAsync(exported);
  const {occlusion, bounce} = asset.extras.vbake.pack;
  const transfers = [...Array(9).keys()].map((k) => `a_transfer_sh_${k}`);
  const gl = makeCanvas().getContext('webgl2');
  const program = gl.createProgram();
  const sources = {
    [gl.FRAGMENT_SHADER]: 'void main() {}',
    [gl.VERTEX_SHADER]: `${await (await fetch(shader)).text()}
      uniform vec3 sky[9];
      in vec2 auv${occlusion}, auv${bounce};
      in vec4 a_occlusion_sh_0, a_occlusion_sh_1, a_occlusion_sh_2;
      in vec3 ${transfers};
      out vec3 packedDirect, direct, packedFull, full;
      void main() {
        packedDirect = packedDirectLight(auv${occlusion}, sky);
        direct = directLight(a_occlusion_sh_0, a_occlusion_sh_1, a_occlusion_sh_2, sky);
        packedFull = packedDirect + packedBouncedLight(auv${bounce}, sky, vec3(0, 1, 0));
        full = fullLight(vec3[](${transfers}), sky);
      }`
  };
  for (const [kind, source] of Object.entries(sources)) {
    const stage = gl.createShader(kind);
    gl.shaderSource(stage, '#version 300 es\n' + source);
    gl.compileShader(stage);
    if (!gl.getShaderParameter(stage, gl.COMPILE_STATUS))
      throw new Error(gl.getShaderInfoLog(stage));
    gl.attachShader(program, stage);
  }
  gl.transformFeedbackVaryings(
      program, ['packedDirect', 'direct', 'packedFull', 'full'], gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.RASTERIZER_DISCARD);

  const errors = {};
  for (const [name, sky] of Object.entries(await (await fetch(skies)).json())) {
    gl.uniform3fv(gl.getUniformLocation(program, 'sky'), sky);
    const results =
        listMeshes(scene).map((mesh) => runVertexShader(gl, program, mesh.geometry, 12));
    const measure = (first) => {
      let [squares, sum, count] = [0, 0, 0];
      for (const values of results) {
        for (let vertex = 0; vertex < values.length; vertex += 12) {
          for (let i = vertex + first; i < vertex + first + 3; ++i, ++count) {
            squares += (values[i] - values[i + 3]) ** 2;
            sum += values[i + 3];
          }
        }
      }
      return Math.sqrt(squares / count) / (sum / count);
    };
    errors[name] = {occlusion: measure(0), bounce: measure(6)};
  }
  return errors;
}
