// A wall, a pillar and a barrel to throw balls at. Fracture's docs/threejs.md says how to make the three files.
/* global window, document */
import RAPIER from "@dimforge/rapier3d-compat";
import { Breakable, readBreakable } from "fracture-client/breakable";
import { RapierPhysics } from "fracture-client/rapier";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const STEP = 1 / 60;
const BALL = { radius: 0.15, mass: 200, speed: 25, most: 10 };

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(45);
camera.position.set(1, 2.2, 6);
camera.lookAt(0, 1, 0);
function resize() {
  renderer.setSize(window.innerWidth, window.innerHeight);
  camera.aspect = window.innerWidth / window.innerHeight;
  camera.updateProjectionMatrix();
}
resize();
window.addEventListener("resize", resize);

const scene = new THREE.Scene();
scene.background = new THREE.Color("lightsteelblue");
const sun = new THREE.DirectionalLight("white", 2);
sun.position.set(4, 8, 5);
sun.castShadow = true;
sun.shadow.normalBias = 0.03;
const floor = new THREE.Mesh(new THREE.BoxGeometry(200, 2, 200).translate(0, -1, 0), new THREE.MeshLambertMaterial({ color: "gray" }));
floor.receiveShadow = true;
scene.add(sun, floor, new THREE.HemisphereLight("white", "dimgray"));

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
world.createCollider(RAPIER.ColliderDesc.cuboid(100, 1, 100).setTranslation(0, -1, 0).setFriction(0.8));
const physics = new RapierPhysics(RAPIER, world);

async function stand(file, x, options) {
  const prop = new Breakable(await readBreakable(await new GLTFLoader().loadAsync(file)), physics, options);
  prop.position.set(x, -new THREE.Box3().setFromObject(prop).min.y, 0);
  prop.reset();
  prop.castShadow = prop.receiveShadow = true;
  scene.add(prop);
  return prop;
}
const props = await Promise.all([
  stand("barrel.glb", -2.7, { toughness: 0.1 }),
  stand("wall.glb", 0),
  stand("pillar.glb", 2.7),
]);

const balls = [];
const ballMesh = new THREE.Mesh(new THREE.SphereGeometry(BALL.radius), new THREE.MeshLambertMaterial({ color: "firebrick" }));
ballMesh.castShadow = true;

function keepBalls(count) {
  for (const { body, mesh } of balls.splice(count)) {
    world.removeRigidBody(body);
    scene.remove(mesh);
  }
}

function throwBall({ origin, direction }) {
  const velocity = direction.clone().multiplyScalar(BALL.speed);
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(...origin).setLinvel(...velocity).setCcdEnabled(true));
  world.createCollider(RAPIER.ColliderDesc.ball(BALL.radius).setMass(BALL.mass), body);
  balls.unshift({ body, mesh: ballMesh.clone() });
  scene.add(balls[0].mesh);
  keepBalls(BALL.most);
}

window.addEventListener("click", ({ clientX, clientY, shiftKey }) => {
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2((2 * clientX) / window.innerWidth - 1, 1 - (2 * clientY) / window.innerHeight), camera);
  if (!shiftKey) return throwBall(caster.ray);
  const [found] = caster.intersectObjects(props);
  found?.object.parent.hit(found.point, caster.ray.direction.clone().multiplyScalar(5000), 0.6);
});

window.addEventListener("keydown", ({ key }) => {
  if (key.toLowerCase() !== "r") return;
  keepBalls(0);
  for (const prop of props) prop.reset();
});

let simulated = 0;
renderer.setAnimationLoop((milliseconds) => {
  const now = milliseconds / 1000;
  for (simulated = Math.max(simulated, now - 0.1); simulated < now; simulated += STEP) physics.step(STEP, () => world.step());
  for (const { body, mesh } of balls) mesh.position.copy(body.translation());
  renderer.render(scene, camera);
});
