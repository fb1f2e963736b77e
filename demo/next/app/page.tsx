import { signIn } from '@/lib/session';

export default function SignIn() {
  return (
    <form action={signIn}>
      <label>
        Your name <input name="name" required />
      </label>
      <button>Sign in</button>
    </form>
  );
}
