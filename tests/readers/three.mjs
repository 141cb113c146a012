// Usage: node three.mjs FILE.glb. Prints the mean of each mesh attribute, as three.js loads it.
import fs from 'fs';
import {MeshoptDecoder} from 'three/examples/jsm/libs/meshopt_decoder.module.js';
import {GLTFLoader} from 'three/examples/jsm/loaders/GLTFLoader.js';

const file = new Uint8Array(fs.readFileSync(process.argv[2])).buffer;
const meshes = {};
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
(await loader.parseAsync(file, '')).scene.traverse((node) => {
  if (!node.isMesh) return;
  meshes[node.name] = {};
  for (const [name, attribute] of Object.entries(node.geometry.attributes)) {
    const mean = new Array(attribute.itemSize).fill(0);
    for (let v = 0; v < attribute.count; ++v) {
      for (let c = 0; c < mean.length; ++c)
        mean[c] += attribute.getComponent(v, c) / attribute.count;
    }
    meshes[node.name][name] = mean;
  }
});
console.log(JSON.stringify(meshes));
