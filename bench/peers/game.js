// Plays /project in TurboWarp under greenflag's rules: a counted clock, 100 passes a frame and seeded random numbers.
// Nothing is drawn or heard. It posts the time from the first green flag to the end of the last frame.

/** @typedef {{frame: number, key?: string, down?: boolean, mouse?: {x: number, y: number, down: boolean}}} Input */
/** @typedef {{rounds: Input[][], frames: number, answers: string[]}} Script */

const PASSES_PER_FRAME = 100;
/** @type {Record<string, string>} */
const DOM_KEYS = {
    'space': ' ', 'enter': 'Enter',
    'left arrow': 'ArrowLeft', 'right arrow': 'ArrowRight', 'up arrow': 'ArrowUp', 'down arrow': 'ArrowDown'
};
/** @type {any} The page's globals, some of which are replaced. */
const page = window;

/** Replaces the clock and timeouts. Returns a function that moves them on by a frame. */
function installClock() {
    const start = Date.UTC(2024, 2, 15, 10, 20, 30);
    let [now, frame, nextId] = [start, 0, 2 ** 30];
    /** @type {Map<number, {callback: () => void, due: number}>} */
    const timeouts = new Map();
    page.setTimeout = (/** @type {() => void} */ callback, /** @type {number} */ delay) => {
        timeouts.set(nextId, {callback, due: now + Math.max(0, delay | 0)});
        return nextId++;
    };
    page.clearTimeout = (/** @type {number} */ id) => timeouts.delete(id);
    Date.now = () => now;
    return () => {
        now = start + Math.floor(++frame * 1000 / 30);
        for (const [id, {callback, due}] of timeouts) if (due <= now && timeouts.delete(id)) callback();
    };
}

/** @param {number} state */
function mulberry32(state) {
    return () => {
        state = (state + 0x6D2B79F5) | 0;
        let t = Math.imul(state ^ (state >>> 15), state | 1);
        t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
        return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
    };
}

/** A sprite's sounds, which only take time. */
class SilentBank {
    /** @type {Map<string, number>} */
    milliseconds = new Map();
    addSoundPlayer(/** @type {{id: string, milliseconds: number}} */ {id, milliseconds}) {
        this.milliseconds.set(id, milliseconds);
    }
    playSound(/** @type {unknown} */ _target, /** @type {string} */ id) {
        return new Promise(resolve => setTimeout(resolve, this.milliseconds.get(id)));
    }
    stop() {}
    stopAllSounds() {}
    setEffects() {}
    dispose() {}
}

async function load() {
    const {VM, Renderer, Storage, SVGRenderer} = page.Scaffolding.Packages;
    const vm = new VM();
    const renderer = new Renderer(document.querySelector('canvas'), -240, 240, -180, 180);
    let sounds = 0;
    vm.convertToPackagedRuntime();
    vm.attachRenderer(renderer);
    vm.attachStorage(new Storage());
    vm.attachV2BitmapAdapter(new SVGRenderer.BitmapAdapter());
    vm.attachAudioEngine({
        createBank: () => new SilentBank(),
        getLoudness: () => -1,
        decodeSoundPlayer: async (/** @type {any} */ {assetId, sampleCount, rate}) => assetId &&
            {id: `sound${sounds++}`, milliseconds: 1000 * sampleCount / rate, buffer: {length: sampleCount, sampleRate: rate}}
    });
    await vm.loadProject(await (await fetch('/project')).arrayBuffer());
    const isDecoding = (/** @type {any} */ skin) => skin?._svgImage && !skin._svgImageLoaded && !skin._svgImage.complete;
    do await new Promise(resolve => setTimeout(resolve, 100)); while (renderer._allSkins.some(isDecoding));

    // Scratch's own settings, whatever the project has stored.
    vm.setCompilerOptions({enabled: true, warpTimer: false});
    vm.setRuntimeOptions({maxClones: 300, miscLimits: true, fencing: true});
    vm.setStageSize(480, 360);
    vm.setTurboMode(false);
    vm.setFramerate(30);
    vm.runtime.currentStepTime = 1000 / 30;
    vm.runtime.setEditingTarget(null);
    return vm;
}

/** @param {any} vm @param {Input} input */
function apply(vm, {key = '', down, mouse}) {
    if (mouse) {
        vm.postIOData('mouse', {x: 240 + mouse.x, y: 180 - mouse.y, canvasWidth: 480, canvasHeight: 360, isDown: mouse.down});
    } else {
        vm.postIOData('keyboard', {key: DOM_KEYS[key] ?? key, isDown: down});
    }
}

async function play() {
    /** @type {Script} */
    const {rounds, frames, answers} = await (await fetch('/script')).json();
    const vm = await load();
    const {runtime} = vm;
    const tick = installClock();
    let [passes, penMarks, answered, isAsking] = [0, 0, 0, false];
    Math.random = mulberry32(1);
    runtime.sequencer.timer = {start: () => { passes = 0; }, timeElapsed: () => (passes++ < PASSES_PER_FRAME ? 0 : Infinity)};
    runtime.renderer.draw = () => {};
    runtime._pushMonitors = () => {};
    runtime.on('QUESTION', (/** @type {string | null} */ question) => { isAsking = question !== null; });
    for (const mark of ['penLine', 'penStamp']) {
        const draw = runtime.renderer[mark].bind(runtime.renderer);
        runtime.renderer[mark] = (/** @type {unknown[]} */ ...args) => {
            penMarks++;
            draw(...args);
        };
    }
    runtime.updateCurrentMSecs();
    apply(vm, {frame: 0, mouse: {x: 0, y: 0, down: false}});

    const start = performance.now();
    for (const inputs of rounds) {
        vm.greenFlag();
        for (let frame = 1, next = 0; frame <= frames; frame++) {
            tick();
            if (isAsking) {
                isAsking = false;
                runtime.emit('ANSWER', answers[answered++ % answers.length]);
            }
            // Lets the promises that have been resolved wake their threads.
            for (let depth = 0; depth < 3; depth++) await Promise.resolve();
            while (inputs[next]?.frame === frame) apply(vm, inputs[next++]);
            runtime._step();
        }
    }
    return {seconds: (performance.now() - start) / 1000, penMarks};
}

const report = await play().catch(error => ({error: String(error?.message ?? error)}));
await fetch('/report', {method: 'POST', body: JSON.stringify(report)});

export {};
