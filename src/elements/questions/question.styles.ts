import { css } from 'lit';

export const questionStyles = css`
  .asking {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.9em;
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }

  .asking fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }

  .asking :is(legend, label[for]) {
    display: block;
    margin-bottom: 0.25em;
    padding: 0;
  }

  .asking :is(input:not([type='radio'], [type='checkbox']), select, textarea) {
    box-sizing: border-box;
    width: min(100%, 24em);
    min-height: 2.5em;
    padding: 0.25em 0.6em;
    border: 1px solid var(--_muted);
    border-radius: calc(var(--_radius) * 0.7);
    background: var(--_surface);
    color: inherit;
    font: inherit;
    /* A phone zooms in on a field with smaller text. */
    font-size: max(1em, 16px);
  }

  .asking .group > legend {
    font-weight: 600;
  }

  .asking .members {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.9em;
    padding-inline-start: 0.8em;
    border-inline-start: 2px solid var(--_border);
  }

  .asking .group:has(> legend input:not(:checked)) > .members {
    display: none;
  }

  .asking .date {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 0.4em;
  }

  .asking .date label {
    display: grid;
  }

  .asking .date.date :is(select, [type='time']) {
    width: auto;
  }

  .asking .date .day input {
    width: 2.8em;
  }

  .asking .date .year input {
    width: 4em;
  }

  .asking .calendar {
    position: relative;
    display: grid;
    place-items: center;
    width: 2em;
    height: 2.5em;
    overflow: hidden;
    direction: ltr;
  }

  /* Firefox's button cannot be stretched, so the field's end, where it is, lies over the icon. */
  .asking .date .calendar input {
    position: absolute;
    right: 0;
    width: 12em;
    padding: 0;
    font-size: 1.5em;
    opacity: 0;
    cursor: pointer;
  }

  .asking .calendar ::-webkit-calendar-picker-indicator {
    position: absolute;
    inset: 0;
    width: auto;
    height: auto;
  }

  .asking .options {
    display: flex;
    flex-wrap: wrap;
    gap: 0.4em;
  }

  .asking .choice {
    display: inline-flex;
    align-items: center;
    gap: 0.5em;
    min-height: 2.5em;
    cursor: pointer;
  }

  .asking .options .choice {
    padding: 0.25em 0.8em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
  }

  .asking .options .choice:has(:checked) {
    border-color: var(--_accent);
  }

  .asking .choice input {
    flex: none;
    width: 1.2em;
    height: 1.2em;
    margin: 0;
    accent-color: var(--_accent);
  }

  .asking .notes small {
    display: block;
    margin-top: 0.2em;
  }

  .asking.asking .problem {
    color: var(--_danger);
  }

  .asking.asking [aria-invalid] {
    border-color: var(--_danger);
  }
`;
