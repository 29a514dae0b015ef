"""What a hosting service, such as Netlify or Cloudflare, answers for the URLs of a folder."""
