// The light and the ground, in stage space.
import {
  Color,
  DirectionalLight,
  Group,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  PlaneGeometry,
  PMREMGenerator,
  Scene,
  ShadowMaterial,
  type WebGLRenderer,
} from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { afterChunk } from "./poses";

const BACKGROUND = 0x2b2e35;
const GROUND_RADIUS = 5;
/** Keeps the ground clear of faces that rest on it. */
const GROUND_GAP = 0.002;

/** A pool of light with a grid in it, both fading into the background. */
const GROUND_SHADING = `
vec2 cells = 4.0 * vGround;
vec2 pixels = abs(fract(cells - 0.5) - 0.5) / fwidth(cells);
float line = 1.0 - min(min(pixels.x, pixels.y), 1.0);
float fade = 1.0 - smoothstep(0.0, ${GROUND_RADIUS.toFixed(1)}, length(vGround));
diffuseColor.rgb += fade * fade * (0.06 + 0.05 * line) * vec3(0.85, 0.9, 1.0);`;

function createGround(): Group {
  const plane = new PlaneGeometry(2 * GROUND_RADIUS, 2 * GROUND_RADIUS).rotateX(-Math.PI / 2);
  // Opaque, since glass shows only opaque things behind it.
  const grid = new MeshBasicMaterial({ color: BACKGROUND, depthWrite: false, toneMapped: false });
  grid.onBeforeCompile = (shader) => {
    const varying = "varying vec2 vGround;\n";
    shader.vertexShader = varying + afterChunk(shader.vertexShader, "begin_vertex", "vGround = position.xz;");
    shader.fragmentShader = varying + afterChunk(shader.fragmentShader, "color_fragment", GROUND_SHADING);
  };
  const shadow = new Mesh(plane, new ShadowMaterial({ opacity: 0.28, depthWrite: false }));
  shadow.receiveShadow = true;
  shadow.renderOrder = 1;
  const ground = new Group().add(new Mesh(plane, grid), shadow);
  ground.renderOrder = -1;
  return ground;
}

function createKeyLight(): DirectionalLight {
  const light = new DirectionalLight(0xfff4e6, 1.3);
  light.position.set(-3, 9, 4);
  light.castShadow = true;
  light.shadow.mapSize.setScalar(1024);
  light.shadow.radius = 3;
  const reach = GROUND_RADIUS;
  Object.assign(light.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 20 });
  return light;
}

export class Studio {
  readonly scene = new Scene();
  private readonly ground = createGround();

  constructor(renderer: WebGLRenderer) {
    renderer.toneMapping = NeutralToneMapping;
    renderer.shadowMap.enabled = true;
    renderer.shadowMap.autoUpdate = false;
    renderer.shadowMap.needsUpdate = true;
    this.scene.background = new Color(BACKGROUND);
    this.scene.environmentIntensity = 0.65;
    this.scene.add(this.ground, createKeyLight());
    this.renderEnvironment(renderer);
    this.setFloor(-0.5);
  }

  setFloor(height: number): void {
    this.ground.position.y = height - GROUND_GAP;
  }

  /** The environment exists only on the GPU, so a restored context needs it again. */
  renderEnvironment(renderer: WebGLRenderer): void {
    const [generator, room] = [new PMREMGenerator(renderer), new RoomEnvironment()];
    this.scene.environment = generator.fromScene(room, 0.04, 0.1, 100, { size: 128 }).texture;
    room.dispose();
    generator.dispose();
  }
}
