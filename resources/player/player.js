// Plays an exported lesson. gui/teaching/export/web_page.py defines the data; its fields that end
// in "Html" are escaped there, and every other string is inserted as text.

const getElement = (id) => document.getElementById(id);
const { steps, images } = JSON.parse(getElement("lesson-data").textContent);
const [scrubber, playButton, stepList] = ["scrubber", "play", "step-list"].map(getElement);
const prefersReducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
const RECORDING_NOTE = "A recording. To click or drag, use Hebbscope.";
const MAX_INLINE_CHOICE_LENGTH = 8;

// `answerIndex` is undefined while the question is open, and null if it was skipped.
const stepStates = steps.map(() => ({
  answerIndex: undefined,
  hasPlayed: false,
  isSolutionShown: false,
}));
let stepIndex = 0;
let clipPlayer = null;

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function createParagraph(innerHTML, className = "") {
  return innerHTML && createElement("p", { innerHTML, className });
}

function replaceContent(id, ...children) {
  getElement(id).replaceChildren(...children.filter(Boolean));
}

async function decodeImage(index) {
  const image = createElement("img", { src: `data:image/webp;base64,${images[index]}` });
  await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
  return image;
}

/** One view of a clip. Each frame is a patch over the previous one. */
class TrackFigure {
  #drawnCount = 0;
  #images = [];

  constructor(view, track) {
    this.view = view;
    this.track = track;
    this.canvas = createElement("canvas", { width: track.width, height: track.height, role: "img" });
    this.headline = createElement("b");
    const placeholder = createParagraph("Hidden until you have made your prediction", "placeholder");
    this.element = createElement(
      "figure",
      { className: view.role, hidden: !(track.isConcealed || track.frames.length) },
      createElement("figcaption", {}, createElement("span", {}, view.title), this.headline),
      track.isConcealed ? placeholder : this.canvas,
    );
  }

  async loadImages() {
    const patches = this.track.frames.map((frame) => frame.patch);
    this.#images = await Promise.all(patches.map((patch) => patch && decodeImage(patch[0])));
  }

  drawFrame(frameIndex) {
    const { frames, width, height } = this.track;
    const context = this.canvas.getContext("2d");
    const frameCount = frames.filter((frame) => frame.frameIndex <= frameIndex).length;
    if (frameCount < this.#drawnCount) {
      context.clearRect(0, 0, width, height);
      this.#drawnCount = 0;
    }
    for (; this.#drawnCount < frameCount; this.#drawnCount++) {
      const { patch, headline, description } = frames[this.#drawnCount];
      if (patch) context.drawImage(this.#images[this.#drawnCount], patch[1], patch[2]);
      this.headline.textContent = headline;
      this.canvas.ariaLabel = description || this.view.title;
    }
  }
}

/** Shows one clip, and drives the play button and the scrubber. */
class ClipPlayer {
  #animationRequest = null;

  constructor(views, clip, onEnd) {
    this.frameSeconds = clip.frameSeconds;
    this.lastIndex = clip.frameSeconds.length - 1;
    this.frameIndex = 0;
    this.onEnd = onEnd;
    this.figures = views.map((view, index) => new TrackFigure(view, clip.tracks[index]));
    this.isReady = false;
  }

  async showClip(startsAtEnd) {
    await Promise.all(this.figures.map((figure) => figure.loadImages()));
    if (this !== clipPlayer) return;
    const selectElements = (isSide) =>
      this.figures.filter(({ view }) => (view.role === "side") === isSide).map((f) => f.element);
    const note = this.figures.length && createParagraph(RECORDING_NOTE, "recording-note");
    replaceContent("subject", ...selectElements(false), note);
    replaceContent("side-views", ...selectElements(true));
    getElement("transport").classList.toggle("idle", this.lastIndex === 0);
    scrubber.max = this.lastIndex;
    this.isReady = true;
    this.seekFrame(startsAtEnd ? this.lastIndex : 0);
    if (this.frameIndex < this.lastIndex && !prefersReducedMotion) this.startPlayback();
    getElement("step").ariaBusy = "false";
  }

  seekFrame(frameIndex) {
    if (!this.isReady) return;
    this.pausePlayback();
    this.#drawFrame(frameIndex);
  }

  togglePlayback() {
    if (this.#animationRequest !== null) this.pausePlayback();
    else if (this.isReady && this.lastIndex > 0) this.startPlayback();
  }

  startPlayback() {
    if (this.frameIndex === this.lastIndex) this.#drawFrame(0);
    let seconds = this.frameSeconds[this.frameIndex];
    let previousTime = null;
    const advanceClock = (time) => {
      // The limit keeps a tab that was in the background from skipping ahead.
      seconds += Math.min((time - (previousTime ?? time)) / 1000, 0.25);
      previousTime = time;
      this.#animationRequest = requestAnimationFrame(advanceClock);
      const frameIndex = this.frameSeconds.findLastIndex((start) => start <= seconds);
      if (frameIndex === this.lastIndex) this.seekFrame(frameIndex);
      else if (frameIndex !== this.frameIndex) this.#drawFrame(frameIndex);
    };
    this.#animationRequest = requestAnimationFrame(advanceClock);
    playButton.ariaLabel = "Pause";
  }

  pausePlayback() {
    cancelAnimationFrame(this.#animationRequest);
    this.#animationRequest = null;
    playButton.ariaLabel = "Play";
  }

  #drawFrame(frameIndex) {
    scrubber.value = this.frameIndex = frameIndex;
    scrubber.ariaValueText = `Frame ${frameIndex + 1} of ${this.lastIndex + 1}`;
    for (const figure of this.figures) figure.drawFrame(frameIndex);
    if (frameIndex === this.lastIndex) this.onEnd();
  }
}

function isQuestionOpen() {
  return Boolean(steps[stepIndex].question) && stepStates[stepIndex].answerIndex === undefined;
}

/** Show the clip that the step's state selects, and the text that goes with it. */
function showScene(startsAtEnd = false) {
  const [step, state] = [steps[stepIndex], stepStates[stepIndex]];
  const kind = isQuestionOpen() ? "question" : state.isSolutionShown ? "solution" : "play";
  const markPlayed = () => {
    if (kind === "play" && !state.hasPlayed) {
      state.hasPlayed = true;
      renderActivity();
    }
  };
  getElement("step").classList.toggle("asking", kind === "question");
  clipPlayer?.pausePlayback();
  clipPlayer = new ClipPlayer(step.views, step.clips[kind], markPlayed);
  getElement("step").ariaBusy = "true";
  renderActivity();
  clipPlayer.showClip(startsAtEnd);
}

function startScene() {
  showScene();
  getElement("outcome").focus({ preventScroll: true }); // The pressed button may be gone.
  getElement("subject").scrollIntoView({ block: "nearest" });
}

function answerQuestion(answerIndex) {
  if (!isQuestionOpen()) return;
  stepStates[stepIndex].answerIndex = answerIndex;
  startScene();
}

function toggleSolution() {
  stepStates[stepIndex].isSolutionShown = !stepStates[stepIndex].isSolutionShown;
  startScene();
}

function createChoices(question, { answerIndex, hasPlayed }) {
  const buttons = question.choicesHtml.map((innerHTML, index) => {
    const isChosen = index === answerIndex;
    const isRight = hasPlayed && index === question.answerIndex;
    const className = isRight ? "right" : !isChosen ? "" : hasPlayed ? "wrong" : "chosen";
    return createElement(
      "button",
      { className, ariaDisabled: isQuestionOpen() ? null : "true", onclick: () => answerQuestion(index) },
      createElement("kbd", {}, { right: "✓", wrong: "✗" }[className] ?? `${index + 1}`),
      createElement("span", { innerHTML }),
    );
  });
  const isStacked = buttons.some((b) => b.lastChild.textContent.length > MAX_INLINE_CHOICE_LENGTH);
  return createElement("div", { className: isStacked ? "choices stacked" : "choices" }, ...buttons);
}

function createFeedback(question, { answerIndex, hasPlayed }) {
  if (isQuestionOpen()) return createLinkButton("Skip the prediction", () => answerQuestion(null));
  if (!hasPlayed) return createParagraph("Now watch.", "muted");
  const [verdict, className] =
    answerIndex === null ? ["", ""]
    : answerIndex === question.answerIndex ? ["<b>Yes.</b> ", "right"]
    : ["<b>Not quite.</b> ", "wrong"];
  return createParagraph(verdict + question.reasonHtml, `feedback ${className}`);
}

function createLinkButton(text, onclick) {
  return createElement("button", { className: "link", onclick }, text);
}

function createTask(task, { isSolutionShown }) {
  return [
    createElement("h3", {}, "Your turn"),
    createParagraph(task.promptHtml),
    isSolutionShown && createParagraph(`<b>One solution.</b> ${task.explanationHtml}`, "feedback right"),
    createLinkButton(isSolutionShown ? "Hide the solution" : "Show a solution", toggleSolution),
  ];
}

function renderActivity() {
  const [{ question, task, afterHtml }, state] = [steps[stepIndex], stepStates[stepIndex]];
  const questionParts = question && [
    createElement("h3", {}, "Predict"),
    createParagraph(question.promptHtml),
    createChoices(question, state),
  ];
  replaceContent("question", ...(questionParts ?? []));
  replaceContent(
    "outcome",
    question && createFeedback(question, state),
    state.hasPlayed && createParagraph(afterHtml),
    ...(state.hasPlayed && task ? createTask(task, state) : []),
  );
  const isLastStep = stepIndex === steps.length - 1;
  getElement("next").classList.toggle("primary", !(isQuestionOpen() || isLastStep));
  getElement("next").ariaDisabled = isLastStep;
  getElement("back").ariaDisabled = stepIndex === 0;
}

function renderIntroduction(step) {
  const equations = step.equations.map((src) => createElement("img", { src, alt: "" }));
  replaceContent(
    "introduction",
    createElement("h2", { innerHTML: step.titleHtml, tabIndex: -1 }),
    step.picture && createElement("img", { className: "picture", src: step.picture[0], alt: step.picture[1] }),
    createElement(step.slide ? "div" : "p", { innerHTML: step.textHtml }),
    equations.length &&
      createElement("div", { className: "equations", role: "img", ariaLabel: step.latex }, ...equations),
  );
}

function showStep(index) {
  stepIndex = index;
  const step = steps[index];
  const hasSideViews = step.views.some((view) => view.role === "side");
  getElement("step").className = step.slide ? `slide ${step.slide}` : hasSideViews ? "" : "sole-view";
  stepList.selectedIndex = index;
  Object.assign(getElement("progress"), { max: steps.length, value: index + 1 });
  renderIntroduction(step);
  showScene(stepStates[index].hasPlayed);
  scrollTo(0, 0);
}

function goToStep(index) {
  if (!(index in steps)) return;
  showStep(index);
  location.replace(`#${index + 1}`); // Unlike history.replaceState, it also works for a local file.
  // Screen readers then start at the new step; a footer or list control keeps its focus.
  if (document.activeElement === document.body) document.querySelector("h2").focus();
}

function getLinkedStepIndex() {
  const index = Number(location.hash.slice(1)) - 1;
  return index in steps ? index : 0;
}

function handleKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target === stepList) return;
  const stepOffset = target === scrubber ? 0 : { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (stepOffset) goToStep(stepIndex + stepOffset);
  else if (key === " " && target.tagName !== "BUTTON" && clipPlayer.lastIndex) clipPlayer.togglePlayback();
  else if (isQuestionOpen() && key - 1 in steps[stepIndex].question.choicesHtml) answerQuestion(key - 1);
  else return;
  event.preventDefault();
}

stepList.append(...steps.map((step, index) => new Option(`${index + 1} of ${steps.length} · ${step.title}`)));
stepList.onchange = () => goToStep(stepList.selectedIndex);
getElement("outcome").tabIndex = -1;
getElement("back").onclick = () => goToStep(stepIndex - 1);
getElement("next").onclick = () => goToStep(stepIndex + 1);
playButton.onclick = () => clipPlayer.togglePlayback();
scrubber.oninput = () => clipPlayer.seekFrame(scrubber.valueAsNumber);
addEventListener("keydown", handleKey);
addEventListener("hashchange", () => getLinkedStepIndex() === stepIndex || showStep(getLinkedStepIndex()));
showStep(getLinkedStepIndex());
