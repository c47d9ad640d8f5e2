import type { Fields, Preview } from "./model";

/** The upload fields that say how to read one file's table or paths. The server fills in what they leave open. */
export class Reading {
  fields: Fields = {};
  /** The fields that were guessed, and that nobody has set since. */
  guessed = new Set<string>();
  remembered = false;
  #recall = true;
  readonly #changed: (typed: boolean) => void;

  constructor(changed: (typed: boolean) => void) {
    this.#changed = changed;
  }

  request(): Fields {
    return { ...this.fields, recall: String(this.#recall) };
  }

  /** Guesses are kept, so that one choice does not move the others. */
  take(answer: Preview, ofForm: Fields): void {
    this.fields = Object.fromEntries(Object.entries(answer.fields).filter(([name]) => !(name in ofForm)));
    this.guessed = new Set([...this.guessed, ...answer.guessed].filter((name) => name in this.fields));
    if (this.#recall) this.remembered = answer.remembered;
    if (answer.is_table) this.#recall = false;
  }

  /** An empty value leaves the field to the server. */
  set(changes: Fields, typed = false): void {
    Object.assign(this.fields, changes);
    for (const name of Object.keys(changes)) this.guessed.delete(name);
    this.#changed(typed);
  }

  /** For another sheet or header, whose columns are others. */
  startOver(fields: Fields, recall: boolean, typed = false): void {
    this.fields = fields;
    this.guessed.clear();
    this.remembered = false;
    this.#recall = recall;
    this.#changed(typed);
  }
}
