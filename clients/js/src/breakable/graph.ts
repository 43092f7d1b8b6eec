// Which pieces hold together, and what a hit does to them (docs/breakable.md). Positions are those of the whole prop.

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Fragment {
  /** Its index among the fragments of all levels. */
  readonly id: number;
  readonly parent?: number;
  readonly mass: number;
  readonly centre: Point;
  readonly anchored: boolean;
}

export interface Bond {
  readonly a: number;
  readonly b: number;
  readonly area: number;
  readonly strength: number;
  readonly centroid: Point;
}

/** Pieces that move as one. The ground joins all that are anchored. */
export interface Island<F> {
  pieces: F[];
  mass: number;
  anchored: boolean;
}

export interface Damage<F> {
  /** The number of bonds that broke, and their area. */
  bonds: number;
  area: number;
  swapped: F[];
  /** What came off. The struck island keeps its anchored part, or else its heaviest. */
  loose: Island<F>[];
}

/** The sum of the finest bonds between two pieces. */
interface Link {
  a: number;
  b: number;
  area: number;
  strength: number;
  centroid: { x: number; y: number; z: number };
  /** The radius of a disc with its area. */
  reach: number;
  bonds: Bond[];
}

const HIT_SECONDS = 0.001;

const distance = (p: Point, q: Point): number => Math.sqrt((p.x - q.x) ** 2 + (p.y - q.y) ** 2 + (p.z - q.z) ** 2);

export class BondGraph<F extends Fragment> {
  readonly islands: Island<F>[];
  private readonly children: F[][];
  private readonly finestBonds: Bond[][];
  private readonly broken = new Set<Bond>();
  private readonly links: Link[][];
  private readonly innerLinks = new Map<F, Link[]>();
  /** For each fragment of the finest level, the piece that it is in. */
  private readonly owner: Int32Array;
  private readonly marked: Uint8Array;
  private readonly exposed: Uint8Array;
  private readonly spacing: number;
  private readonly meanStrength: number;

  constructor(private readonly fragments: readonly F[], bonds: readonly Bond[], private readonly toughness: number) {
    this.children = fragments.map(() => []);
    this.finestBonds = fragments.map(() => []);
    this.links = fragments.map(() => []);
    this.owner = new Int32Array(fragments.length);
    this.marked = new Uint8Array(fragments.length);
    this.exposed = new Uint8Array(fragments.length);
    for (const fragment of fragments) if (fragment.parent !== undefined) this.children[fragment.parent].push(fragment);
    for (const bond of bonds) for (const end of [bond.a, bond.b]) this.finestBonds[end].push(bond);

    const coarsest = fragments.filter(({ parent }) => parent === undefined);
    const links = this.putInPlay(coarsest);
    this.islands = this.findIslands(coarsest);

    // A prop of one piece takes its measure from that piece's children.
    const measured = links.length ? links : coarsest.flatMap((piece) => this.linksWithin(piece));
    const area = measured.reduce((sum, link) => sum + link.area, 0);
    const mean = (of: (link: Link) => number): number => measured.reduce((sum, link) => sum + (of(link) * link.area) / area, 0);
    this.spacing = mean(({ a, b }) => distance(fragments[a].centre, fragments[b].centre));
    this.meanStrength = mean(({ strength }) => strength) * toughness;
  }

  /** How far a hit reaches that has no radius of its own. */
  radiusFor(impulse: number): number {
    return this.spacing && (this.spacing / 2) * Math.sqrt(impulse / HIT_SECONDS / this.meanStrength);
  }

  impulseFor(radius: number): number {
    return this.spacing && ((2 * radius) / this.spacing) ** 2 * this.meanStrength * HIT_SECONDS;
  }

  /** Whether a crack may have laid the piece's cut faces open. */
  isExposed(piece: F): boolean {
    return this.exposed[piece.id] === 1;
  }

  /** What a piece is swapped for. A level in which it is its own only child is skipped. */
  childrenOf(piece: F): F[] {
    const children = this.children[piece.id];
    return children.length === 1 ? this.childrenOf(children[0]) : children;
  }

  hit(island: Island<F>, point: Point, impulse: number, radius: number): Damage<F> {
    const force = impulse / HIT_SECONDS / this.toughness;
    const breaks = (link: Link): boolean =>
      force * (1 - Math.max(0, distance(link.centroid, point) - link.reach) / radius) > link.strength;

    const alone = island.pieces.length === 1;
    const swapped = island.pieces.filter((piece) => (alone || this.marked[piece.id]) && this.linksWithin(piece).some(breaks));
    const pieces = swapped.length ? this.swap(island.pieces, swapped) : island.pieces;

    const cracked: Link[] = [];
    for (const { id } of pieces) for (const link of this.links[id]) if (link.a === id && breaks(link)) cracked.push(link);
    let area = 0;
    for (const link of cracked) {
      this.unlink(link);
      for (const bond of link.bonds) this.broken.add(bond);
      this.marked[link.a] = this.marked[link.b] = this.exposed[link.a] = this.exposed[link.b] = 1;
      area += link.area;
    }
    if (!cracked.length) return { bonds: 0, area, swapped, loose: [] };

    const [kept, ...loose] = this.findIslands(pieces);
    Object.assign(island, kept);
    return { bonds: cracked.length, area, swapped, loose };
  }

  private leaves(piece: F): F[] {
    const children = this.children[piece.id];
    return children.length ? children.flatMap((child) => this.leaves(child)) : [piece];
  }

  /** Sums the unbroken bonds of these fragments by the pair of their owners. A bond whose end has no owner is left out. */
  private sumBonds(leaves: F[], ownerOf: (leaf: number) => number | undefined): Link[] {
    const links = new Map<number, Link>();
    for (const bond of new Set(leaves.flatMap(({ id }) => this.finestBonds[id]))) {
      const [a, b] = [ownerOf(bond.a), ownerOf(bond.b)];
      if (a === undefined || b === undefined || a === b || this.broken.has(bond)) continue;
      const key = Math.min(a, b) * this.fragments.length + Math.max(a, b);
      const link = links.get(key) ?? { a, b, area: 0, strength: 0, centroid: { x: 0, y: 0, z: 0 }, reach: 0, bonds: [] };
      links.set(key, link);
      link.bonds.push(bond);
      link.area += bond.area;
      link.strength += bond.strength;
      link.reach = Math.sqrt(link.area / Math.PI);
      const share = link.area ? bond.area / link.area : 1;
      for (const axis of ["x", "y", "z"] as const) link.centroid[axis] += share * (bond.centroid[axis] - link.centroid[axis]);
    }
    return [...links.values()];
  }

  private linksWithin(piece: F): Link[] {
    if (!this.children[piece.id].length) return [];
    let links = this.innerLinks.get(piece);
    if (!links) {
      const owners = new Map(this.childrenOf(piece).flatMap((child) => this.leaves(child).map(({ id }) => [id, child.id])));
      links = this.sumBonds(this.leaves(piece), (leaf) => owners.get(leaf));
      this.innerLinks.set(piece, links);
    }
    return links;
  }

  private putInPlay(pieces: F[]): Link[] {
    const leaves = pieces.map((piece) => this.leaves(piece));
    pieces.forEach((piece, i) => leaves[i].forEach(({ id }) => (this.owner[id] = piece.id)));
    const links = this.sumBonds(leaves.flat(), (leaf) => this.owner[leaf]);
    for (const link of links) for (const end of [link.a, link.b]) this.links[end].push(link);
    return links;
  }

  private unlink(link: Link): void {
    for (const links of [this.links[link.a], this.links[link.b]]) links.splice(links.indexOf(link), 1);
  }

  private swap(pieces: F[], swapped: F[]): F[] {
    for (const { id } of swapped) for (const link of [...this.links[id]]) this.unlink(link);
    const children = swapped.flatMap((piece) => this.childrenOf(piece));
    for (const { id } of children) this.exposed[id] = 1;
    this.putInPlay(children);
    const gone = new Set(swapped);
    return pieces.filter((piece) => !gone.has(piece)).concat(children);
  }

  /** The anchored island comes first, and then the others from the heaviest on. */
  private findIslands(pieces: F[]): Island<F>[] {
    const seen = new Uint8Array(this.fragments.length);
    const flood = (found: F[], anchored: boolean): Island<F> => {
      let mass = 0;
      for (const { id } of found) seen[id] = 1;
      for (const piece of found) {
        mass += piece.mass;
        for (const link of this.links[piece.id]) {
          const other = link.a + link.b - piece.id;
          if (!seen[other]) found.push(this.fragments[other]);
          seen[other] = 1;
        }
      }
      return { pieces: found, mass, anchored };
    };
    const standing = flood(pieces.filter(({ anchored }) => anchored), true);
    const loose: Island<F>[] = [];
    for (const piece of pieces) if (!seen[piece.id]) loose.push(flood([piece], false));
    loose.sort((a, b) => b.mass - a.mass);
    return standing.pieces.length ? [standing, ...loose] : loose;
  }
}
