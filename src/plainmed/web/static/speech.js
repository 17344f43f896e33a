// Reads aloud with a voice on this computer. A remote voice would send the text away.
const synthesis = window.speechSynthesis;
synthesis?.getVoices(); // some browsers load their voices only once asked

export function toggleSpeech(button, texts) {
  const finish = () => (button.textContent = "Read aloud");
  if (synthesis?.speaking) {
    synthesis.cancel();
    return finish();
  }
  const voice = synthesis?.getVoices().find((found) => found.localService && found.lang.startsWith("en"));
  if (!voice) throw new Error("This browser has no English voice of its own. We do not use online voices, to keep your text private.");
  const utterances = texts.map((text) => Object.assign(new SpeechSynthesisUtterance(text), { voice, rate: 0.9 }));
  utterances.at(-1).onend = finish;
  utterances.forEach((utterance) => synthesis.speak(utterance));
  button.textContent = "Stop reading";
}
